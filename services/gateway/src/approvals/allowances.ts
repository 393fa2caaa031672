import { Injectable } from '@nestjs/common';
import { Database } from '@orchestrator/common/database';
import type { RunAction } from '@orchestrator/proto';
import type { PrismaClient } from '../generated/client.ts';
import { audit } from './audit-log.ts';
import { summaryOf } from './wording.ts';

/** The test commands that were given with a run's start, by someone who could have approved them. */
@Injectable()
export class Allowances {
  constructor(private readonly database: Database<PrismaClient>) {}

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
      if ((await db.allowance.count({ where: { runId, command: action.command } })) === 0) return false;
      await audit(db, undefined, 'approved', `${summaryOf(action)}: given as the run's test command`);
      return true;
    });
  }
}
