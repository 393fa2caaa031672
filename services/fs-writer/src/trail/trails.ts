import { lstatSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { Injectable } from '@nestjs/common';
import { ServiceContext } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import { type ActionOf, type Caller, type FileChange, OrchestratorError, type Trail } from '@orchestrator/proto';
import { blobOf } from '../changes/draft.ts';
import { changesBy } from '../changes/revisions.ts';
import type { PrismaClient } from '../generated/client.ts';
import { Grants } from '../grants/grants.ts';
import type { Files } from './branch.ts';

/** Writes the history of approved changes as a git branch of its own. */
@Injectable()
export class Trails {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database<PrismaClient>,
    private readonly grants: Grants,
  ) {}

  /** The top of the repository that holds `root`. */
  async repositoryOf(root: string, caller: Caller): Promise<string> {
    const refuse = (why: string, nextStep: string): OrchestratorError =>
      new OrchestratorError(
        'conflict',
        `No git trail can be written: ${why}.`,
        `${nextStep}, or go without the trail.`,
      );
    let top = root;
    const dotGit = (): ReturnType<typeof lstatSync> => lstatSync(join(top, '.git'), { throwIfNoEntry: false });
    while (!dotGit() && dirname(top) !== top) top = dirname(top);
    if (!dotGit()) throw refuse(`${root} is in no git repository`, 'Run `git init` there');
    await this.grants.require(top, caller).catch(() => {
      throw refuse(`the repository that holds ${root} is not granted`, 'Grant its top folder');
    });
    if (!dotGit()?.isDirectory()) throw refuse(`${top} is a linked worktree or a submodule`, 'Use the main checkout');
    if (
      /^\s*(objectformat\s*=\s*sha256|refstorage\s*=\s*reftable)/im.test(
        readFileSync(join(top, '.git', 'config'), 'utf8'),
      )
    )
      throw refuse('the repository uses SHA-256 or reftable', 'Use one in the default format');
    return top;
  }

  /** Says what came of it. The files are written by now, so a failure here must not fail the approval. */
  async write(action: ActionOf<'changes'>, caller: Caller): Promise<string | undefined> {
    if (!action.trail) return undefined;
    try {
      const leftOut = await this.writeBranch(
        action,
        action.trail,
        await this.repositoryOf(action.changeSet.root, caller),
      );
      const omission =
        leftOut.length > 0
          ? ` Ignored, filtered or in a submodule, and so not on it: ${leftOut.slice(0, 10).join(', ')}.`
          : '';
      return `The trail is on the branch ${action.trail.branch}.${omission}`;
    } catch (error) {
      if (error instanceof OrchestratorError) return error.message;
      this.context.log.warn({ err: error }, 'git trail not written');
      return `The git trail could not be written: ${(error as Error).message}`;
    }
  }

  /** Resolves with the files that it had to leave out. */
  private async writeBranch(
    { changeSet, files }: ActionOf<'changes'>,
    { branch: name, commits }: Trail,
    top: string,
  ): Promise<string[]> {
    const branch = await (await import('./branch.ts')).Branch.fromHead(top);
    const ref = `refs/heads/${name}`;
    const fromTop = (path: string): string => relative(top, join(changeSet.root, path)).replaceAll(sep, '/');
    const modes = new Map<string, number | null>();
    for (const { path, mode } of files) if (!(await branch.wouldNotStore(fromTop(path)))) modes.set(path, mode);
    const leftOut = files.flatMap(({ path }) => (modes.has(path) ? [] : path));
    if (await branch.resolve(ref)) return leftOut;
    const contents = (changes: FileChange[], side: 'before' | 'after'): Promise<Files> =>
      this.database.read(async (db) => {
        const read: Files = new Map();
        for (const change of changes.filter(({ path }) => modes.has(path))) {
          const bytes = await blobOf(db, change[side]);
          const mode = side === 'after' ? modes.get(change.path) : null;
          read.set(fromTop(change.path), bytes && { bytes, executable: mode ? (mode & 0o100) !== 0 : undefined });
        }
        return read;
      });

    await branch.commit(
      'Uncommitted work that this builds on',
      commits[0]?.at ?? Date.now(),
      await contents(files, 'before'),
    );
    for (const { message, at, author } of commits) {
      const changes = author ? await this.database.read((db) => changesBy(db, changeSet, [author])) : [];
      await branch.commit(message, at, await contents(changes, 'after'), { evenIfEmpty: !author });
    }
    await branch.commit('Match the files as they were approved', Date.now(), await contents(files, 'after'));
    await branch.saveAs(ref);
    return leftOut;
  }
}
