import { Injectable } from '@nestjs/common';
import { Database } from '@orchestrator/common/database';
import type { RunAction } from '@orchestrator/proto';
import type { PrismaClient } from '../generated/client.ts';
import { Settings } from '../settings/settings.ts';
import { audit } from './audit-log.ts';
import { summaryOf } from './wording.ts';

/** The test commands that were given with a run's start, by someone who could have approved them. */
@Injectable()
export class Allowances {
  constructor(
    private readonly database: Database<PrismaClient>,
    private readonly settings: Settings,
  ) {}

  /** Empty if it is the config's, whatever that is when the tests run. */
  async add(runId: string, command: string): Promise<void> {
    await this.database.write((db) =>
      db.allowance.upsert({ where: { runId }, create: { runId, command }, update: { command } }),
    );
  }

  /** Only in a sandbox, offline, and with what it writes thrown away. A use is put in the audit log. */
  async covers(runId: string, action: RunAction): Promise<boolean> {
    if (action.kind !== 'command' || !action.keepsNothing || action.network || action.sandbox.kind === 'none')
      return false;
    return this.database.write(async (db) => {
      const allowance = await db.allowance.findUnique({ where: { runId } });
      if (!allowance || action.command !== (allowance.command || this.settings.config?.team?.testCommand)) return false;
      await audit(db, undefined, 'approved', `${summaryOf(action)}: given as the run's test command`);
      return true;
    });
  }
}
