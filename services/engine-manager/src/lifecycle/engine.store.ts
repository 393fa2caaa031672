import { Injectable } from '@nestjs/common';
import { ServiceContext } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import type { EngineKind } from '@orchestrator/proto';
import type { Prisma, PrismaClient } from '../generated/client.ts';
import type { Loaded, LoadedState } from './loaded.ts';

export const correctionKey = (engine: EngineKind, modelId: string): string => `${engine} ${modelId}`;

@Injectable()
export class EngineStore {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database<PrismaClient>,
  ) {}

  /** For a write that an engine can do without, as on a full disk. */
  readonly noteFailure = (error: unknown): void => this.context.log.warn({ err: error }, 'engine not recorded');

  async states(): Promise<LoadedState[]> {
    if (!(await this.database.hasRows('Instance'))) return [];
    return (await this.database.read((db) => db.instance.findMany())).map(
      ({ state }) => state as unknown as LoadedState,
    );
  }

  async save({ state, serving: { backend } }: Loaded): Promise<void> {
    const row = { backend, state: state as unknown as Prisma.InputJsonObject };
    await this.database.write((db) => db.instance.upsert({ where: { backend }, create: row, update: row }));
  }

  /** A record that stays is dropped at the next start, which finds its engine gone. */
  async forget({ serving: { backend } }: Loaded): Promise<void> {
    await this.database.write((db) => db.instance.deleteMany({ where: { backend } })).catch(this.noteFailure);
  }

  async corrections(): Promise<Map<string, number>> {
    const rows = (await this.database.hasRows('Correction'))
      ? await this.database.read((db) => db.correction.findMany())
      : [];
    return new Map(rows.map(({ key, mib }) => [key, mib]));
  }

  async correct(key: string, byMiB: number): Promise<void> {
    const mib = Math.round(byMiB);
    await this.database
      .write((db) =>
        db.correction.upsert({ where: { key }, create: { key, mib }, update: { mib: { increment: mib } } }),
      )
      .catch(this.noteFailure);
  }
}
