import { setImmediate } from 'node:timers/promises';
import { Controller } from '@nestjs/common';
import { Handles, ServiceContext } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import {
  type Caller,
  type FileChange,
  type FileNote,
  files,
  type Input,
  type Output,
  type Proposal,
} from '@orchestrator/proto';
import type { PrismaClient } from '../generated/client.ts';
import { Finder } from '../search/finder.ts';
import { movesAmong, noteOn, unifiedDiff } from '../text/review.ts';
import { readFromDisk } from './disk.ts';
import { blobOf } from './draft.ts';
import { Drafts } from './drafts.ts';
import { makeEdit } from './make-edit.ts';
import { propose, settle } from './propose.ts';
import { readHeads, readLines } from './read-lines.ts';
import { changesBy } from './revisions.ts';

/** What a model's tools do. None of it writes to a workspace. */
@Controller()
export class ChangesController {
  constructor(
    readonly context: ServiceContext,
    private readonly database: Database<PrismaClient>,
    private readonly drafts: Drafts,
    private readonly finder: Finder,
  ) {}

  @Handles(files.list)
  list(input: Input<typeof files.list>, caller: Caller): Promise<Output<typeof files.list>> {
    return this.finder.list(input, caller);
  }

  @Handles(files.search)
  search(input: Input<typeof files.search>, caller: Caller): Promise<Output<typeof files.search>> {
    return this.finder.search(input, caller);
  }

  @Handles(files.read)
  read(input: Input<typeof files.read>, caller: Caller): Promise<Output<typeof files.read>> {
    return this.drafts.use(input.changeSet, caller, (draft) => readLines(draft, input));
  }

  @Handles(files.edit)
  async edit({ callId, edits, ...authored }: Input<typeof files.edit>, caller: Caller): Promise<true> {
    await this.drafts.change(authored, caller, callId, async (draft) => {
      for (const edit of edits) await makeEdit(draft, edit);
    });
    return true;
  }

  @Handles(files.isNew)
  isNew({ changeSet, path }: Input<typeof files.isNew>, caller: Caller): Promise<boolean> {
    return this.drafts.use(changeSet, caller, (draft) =>
      Promise.resolve(!readFromDisk(draft.root, draft.resolve(path))),
    );
  }

  @Handles(files.heads)
  heads(
    { changeSet, paths, characters }: Input<typeof files.heads>,
    caller: Caller,
  ): Promise<Output<typeof files.heads>> {
    return this.drafts.use(changeSet, caller, (draft) => readHeads(draft, paths, characters));
  }

  @Handles(files.authored)
  async authored(
    { changeSet, authors, characters }: Input<typeof files.authored>,
    caller: Caller,
  ): Promise<Output<typeof files.authored>> {
    const changes = await this.drafts.use(changeSet, caller, ({ db }) => changesBy(db, changeSet, authors));
    const diffs: Output<typeof files.authored> = [];
    let room = characters;
    for (const change of changes) {
      const diff =
        room > 0
          ? unifiedDiff(change, ...(await this.contentsOf(change)))
              .slice(0, room)
              .toWellFormed()
          : '';
      room -= diff.length;
      diffs.push({ path: change.path, diff });
    }
    return diffs;
  }

  @Handles(files.propose)
  async propose({ changeSet }: Input<typeof files.propose>, caller: Caller): Promise<Proposal> {
    const changes = await this.drafts.use(changeSet, caller, propose);
    const moves = movesAmong(changes);
    const notes: FileNote[] = [];
    for (const change of changes) {
      const note = moves.get(change.path) ?? noteOn(change.path, ...(await this.contentsOf(change)));
      notes.push({ ...note, warning: [change.warning, note.warning].filter(Boolean).join(' ') || undefined });
      // Diffing is slow, and other calls should get their turn.
      await setImmediate();
    }
    return { files: changes.map(({ path, before, after, mode }) => ({ path, before, after, mode })), notes };
  }

  @Handles(files.settle)
  async settle({ changeSet, applied, refused }: Input<typeof files.settle>): Promise<true> {
    await this.drafts.shrink(changeSet, (draft) => settle(draft, applied, refused));
    return true;
  }

  @Handles(files.forgetThread)
  async forget({ threadId }: Input<typeof files.forgetThread>): Promise<true> {
    await this.drafts.forget(threadId);
    return true;
  }

  /** From the contents that the digests name, so it shows exactly what a ticket for them would write. */
  @Handles(files.diff)
  async diff(change: FileChange): Promise<string> {
    return unifiedDiff(change, ...(await this.contentsOf(change)));
  }

  private contentsOf({ before, after }: FileChange): Promise<[Buffer | null, Buffer | null]> {
    return this.database.read(async (db) => [await blobOf(db, before), await blobOf(db, after)]);
  }
}
