import { Injectable } from '@nestjs/common';
import { Database } from '@orchestrator/common/database';
import { type AccessState, OrchestratorError, owner } from '@orchestrator/proto';
import { audit } from '../approvals/audit-log.ts';
import type { PrismaClient } from '../generated/client.ts';

/** The addresses that the owner has admitted. */
@Injectable()
export class Guests {
  constructor(private readonly database: Database<PrismaClient>) {}

  async has(address: string): Promise<boolean> {
    return (await this.database.read((db) => db.guest.count({ where: { address } }))) > 0;
  }

  async list(): Promise<AccessState['guests']> {
    const rows = await this.database.read((db) => db.guest.findMany({ orderBy: { admittedAt: 'asc' } }));
    return rows.map(({ address, admittedAt }) => ({ address, admittedAt: admittedAt.getTime() }));
  }

  async admit(address: string): Promise<void> {
    await this.database.write((db) =>
      db.guest.upsert({ where: { address }, create: { address, admittedAt: new Date() }, update: {} }),
    );
  }

  dismiss(address: string): Promise<void> {
    return this.database.write(async (db) => {
      const { count } = await db.guest.deleteMany({ where: { address } });
      if (count === 0)
        throw new OrchestratorError(
          'not_found',
          `${address} has not been admitted.`,
          'The Access page lists those that have.',
        );
      await audit(db, owner, 'key', `Dismissed the guest at ${address}`);
    });
  }
}
