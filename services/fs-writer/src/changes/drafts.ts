import { Injectable } from '@nestjs/common';
import { Database } from '@orchestrator/common/database';
import type { Caller, ChangeSetRef } from '@orchestrator/proto';
import type { PrismaClient } from '../generated/client.ts';
import { Grants } from '../grants/grants.ts';
import { OffLimits } from '../paths/off-limits.ts';
import { Draft } from './draft.ts';

/** Only each step's last call before a crash is ever repeated. */
const callsRemembered = 500;

export interface Authored {
  changeSet: ChangeSetRef;
  author?: string | undefined;
}

@Injectable()
export class Drafts {
  constructor(
    private readonly database: Database<PrismaClient>,
    private readonly grants: Grants,
    private readonly offLimits: OffLimits,
  ) {}

  /** One transaction on a change set, if its folder is granted to the caller. */
  async use<T>(changeSet: ChangeSetRef, caller: Caller, work: (draft: Draft) => Promise<T>): Promise<T> {
    await this.grants.require(changeSet.root, caller);
    return this.database.write(async (db) => work(await Draft.open(db, changeSet, this.offLimits)));
  }

  /** For work that changes the draft. A repeat of `callId`, as after a crash, does nothing. */
  change(
    { changeSet, author }: Authored,
    caller: Caller,
    callId: string,
    work: (draft: Draft) => Promise<void>,
  ): Promise<void> {
    return this.use(changeSet, caller, async (draft) => {
      const callIds = draft.set.callIds as string[];
      if (callIds.includes(callId)) return;
      draft.author = author;
      await work(draft);
      await draft.db.changeSet.update({
        where: { id: draft.set.id },
        data: { callIds: [...callIds, callId].slice(-callsRemembered) },
      });
    });
  }

  /** Needs no grant, since it only takes changes away. */
  shrink(changeSet: ChangeSetRef, work: (draft: Draft) => Promise<void>): Promise<void> {
    return this.database.write(async (db) => work(await Draft.open(db, changeSet, this.offLimits)));
  }

  async forget(threadId: string): Promise<void> {
    if (!(await this.database.hasRows('ChangeSet'))) return;
    for (const set of await this.database.read((db) => db.changeSet.findMany({ where: { threadId } }))) {
      await this.shrink(set, (draft) => draft.discard());
    }
  }
}
