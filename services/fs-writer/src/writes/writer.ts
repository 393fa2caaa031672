import { statSync } from 'node:fs';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { errorCode, isDiskFull, ServiceContext } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import { type ActionOf, type Caller, type FileChange, OrchestratorError } from '@orchestrator/proto';
import pLimit from 'p-limit';
import { readFromDisk } from '../changes/disk.ts';
import { blobOf } from '../changes/draft.ts';
import type { PrismaClient, Write, WriteState } from '../generated/client.ts';
import { Grants } from '../grants/grants.ts';
import { confine } from '../paths/confine.ts';
import { OffLimits } from '../paths/off-limits.ts';
import { Stale, Swap, type Transition } from './swap.ts';

type Written = FileChange & { modeBefore: number | null; owner: Transition['owner'] };

/** The swap that may have left files behind: it is under way, or it has reached `state` and is not yet tidied. */
interface Underway {
  to: Exclude<WriteState, 'unapplied'>;
  folders: string[];
}

/** The only code that changes a workspace. One write at a time, each in a journal, so a crash leaves all of it or none. */
@Injectable()
export class Writer implements OnModuleInit {
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database<PrismaClient>,
    private readonly grants: Grants,
    private readonly offLimits: OffLimits,
  ) {}

  async onModuleInit(): Promise<void> {
    if (!(await this.database.hasRows('Write WHERE underway IS NOT NULL'))) return;
    for (const write of await this.database.read((db) => db.write.findMany({ where: { underway: { not: null } } }))) {
      await this.settle(write).catch((error: unknown) =>
        this.context.log.error({ err: error, root: write.root }, 'an interrupted write is not yet taken back'),
      );
    }
  }

  /** Resolves with the paths that are no longer as they were shown. If there are any, nothing was written. */
  apply({ writeId: id, changeSet, files }: ActionOf<'changes'>, caller: Caller): Promise<string[]> {
    return this.inTurn(async () => {
      const { root } = changeSet;
      if (((await this.find(id))?.state ?? 'unapplied') !== 'unapplied') return [];
      await this.grants.require(root, caller);
      const { uid, gid } = statSync(root);
      const stale: string[] = [];
      const written = files.flatMap((file): Written[] => {
        try {
          this.offLimits.require(root, file.path);
          if (confine(root, file.path) !== file.path) throw new Stale([]);
          const now = readFromDisk(root, file.path);
          return [{ ...file, modeBefore: now?.mode ?? null, owner: { uid: now?.uid ?? uid, gid: now?.gid ?? gid } }];
        } catch {
          stale.push(file.path);
          return [];
        }
      });
      if (stale.length > 0) return stale;
      return this.run({ id, root, files: written, madeFolders: [], state: 'unapplied', underway: null }, 'applied');
    });
  }

  undo({ writeId }: ActionOf<'undo'>, caller: Caller): Promise<string[]> {
    return this.inTurn(async () => {
      const write = await this.find(writeId);
      if (!write || write.state === 'unapplied')
        throw new OrchestratorError('not_found', 'Those changes were never written.', 'There is nothing to undo.');
      if (write.state === 'undone') return [];
      await this.grants.require(write.root, caller);
      return this.run(write, 'undone');
    });
  }

  private async find(id: string): Promise<Write | null> {
    const write = await this.database.read((db) => db.write.findUnique({ where: { id } }));
    return write?.underway ? this.settle(write) : write;
  }

  private async run(write: Write, to: Underway['to']): Promise<string[]> {
    const swap = swapOf(write, to);
    const stale = swap.stalePaths();
    if (stale.length > 0) return stale;
    const folders = swap.missingFolders();
    let journal = await this.save({
      ...write,
      underway: JSON.stringify({ to, folders } satisfies Underway),
      ...(to === 'applied' && { madeFolders: folders }),
    });
    try {
      const contentOf = async (digest: string): Promise<Buffer> =>
        (await this.database.read((db) => blobOf(db, digest))) as Buffer;
      await swap.stage(folders, contentOf, statSync(write.root));
      await swap.commit(folders);
      journal = await this.save({ ...journal, state: to });
      return [];
    } catch (error) {
      if (error instanceof Stale) return error.paths;
      throw explain(error);
    } finally {
      await this.settle(journal);
    }
  }

  /** Takes back a swap that the journal does not record as done, and clears up after either kind. */
  private async settle(write: Write): Promise<Write> {
    const { to, folders } = JSON.parse(write.underway ?? '') as Underway;
    const swap = swapOf(write, to);
    const done = write.state === to;
    if (!done) swap.rollBack();
    swap.tidy(!done ? folders : to === 'undone' ? (write.madeFolders as string[]) : []);
    return this.save({ ...write, underway: null });
  }

  private async save(write: Write): Promise<Write> {
    const data = { ...write, files: write.files as Written[], madeFolders: write.madeFolders as string[] };
    await this.database.write((db) =>
      db.write.upsert({ where: { id: write.id }, create: data, update: data, select: { id: true } }),
    );
    return write;
  }
}

function swapOf({ id, root, files }: Write, to: Underway['to']): Swap {
  const transitions = (files as Written[]).map(({ path, before, after, mode, modeBefore, owner }): Transition =>
    to === 'applied'
      ? { path, from: before, to: after, mode: mode ?? modeBefore, owner }
      : { path, from: after, to: before, mode: modeBefore, owner },
  );
  return new Swap(id, root, transitions);
}

function explain(error: unknown): unknown {
  const code = errorCode(error);
  if (isDiskFull(error))
    return new OrchestratorError(
      'conflict',
      'The disk is full, so no file was changed.',
      'Free some space, then try again.',
    );
  const { path } = error as NodeJS.ErrnoException;
  if (!code || !path) return error;
  return new OrchestratorError(
    'conflict',
    `Writing in ${path.replace(/[^/\\]*$/, '')} failed (${code}), so no file was changed.`,
    "Check that folder's permissions, then try again.",
  );
}
