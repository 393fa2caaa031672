import { existsSync, statSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Controller } from '@nestjs/common';
import { errorCode, expandHome, Handles, ServiceContext, TicketGate } from '@orchestrator/common';
import {
  type Caller,
  files,
  type Input,
  type Operations,
  operations,
  OrchestratorError,
  type Output,
  type WritePolicy,
} from '@orchestrator/proto';
import { contains } from '../paths/confine.ts';
import { originIn } from './git-origin.ts';
import { Grants } from './grants.ts';

const mostFoldersListed = 2000;

@Controller()
export class GrantsController {
  constructor(
    readonly context: ServiceContext,
    private readonly grants: Grants,
    private readonly gate: TicketGate,
  ) {}

  @Handles(operations.list_allowed_dirs)
  list(_input: unknown, caller: Caller): Promise<WritePolicy> {
    return this.grants.policyFor(caller);
  }

  @Handles(files.checkFolder)
  check({ path }: Input<typeof files.checkFolder>): string {
    return this.grants.check(path);
  }

  @Handles(files.origin)
  async origin({ changeSet: { root } }: Input<typeof files.origin>, caller: Caller): Promise<string | null> {
    await this.grants.require(root, caller);
    return originIn(await readFile(join(root, '.git', 'config'), 'utf8').catch(() => ''));
  }

  @Handles(files.changeGrant)
  async change({ ticket, action }: Input<typeof files.changeGrant>): Promise<true> {
    this.gate.redeem(ticket, action);
    await this.grants.change(action);
    return true;
  }

  @Handles(files.chooseFolder)
  async choose(
    { cwd, mentioned }: Input<typeof files.chooseFolder>,
    caller: Caller,
  ): Promise<Output<typeof files.chooseFolder>> {
    const { allowedDirectories, defaultCwd } = await this.grants.policyFor(caller);
    const isGranted = (folder: string): boolean => allowedDirectories.some((granted) => contains(granted, folder));
    const named = (cwd ? [cwd, ...mentioned] : mentioned).flatMap(
      (path) => this.folderAt(path) ?? this.projectOf(path, allowedDirectories) ?? [],
    );

    const grantable =
      caller.role === 'owner' ? named.find((folder) => !isGranted(folder) && dirname(folder) !== folder) : undefined;
    if (cwd === undefined) return { root: named.find(isGranted) ?? defaultCwd ?? undefined, grantable };
    const root = this.folderAt(cwd);
    if (root && isGranted(root)) return { root, grantable };
    return {
      grantable,
      note: cwd
        ? `${cwd} is not a granted folder, so the models had no files. Grant it with add_allowed_dir.`
        : undefined,
    };
  }

  @Handles(operations.browse_folders)
  async browse({ path: given }: Input<Operations['browse_folders']>): Promise<Output<Operations['browse_folders']>> {
    const { mountedRoot } = this.context.layout;
    const path = resolve(mountedRoot ?? homedir(), expandHome(given ?? '.'));
    if (mountedRoot) this.grants.check(path);
    const entries = await readdir(path, { withFileTypes: true }).catch((error: unknown) => {
      throw new OrchestratorError(
        'not_found',
        `${path} cannot be listed (${String(errorCode(error))}).`,
        'Correct the path.',
      );
    });
    const names = entries.filter(
      (entry) =>
        !entry.name.startsWith('.') &&
        (entry.isDirectory() || (entry.isSymbolicLink() && isFolder(join(path, entry.name)))),
    );
    return {
      path,
      parent: path === mountedRoot || path === dirname(path) ? undefined : dirname(path),
      folders: names
        .map(({ name }) => ({ name, path: join(path, name) }))
        .sort((a, b) => a.name.localeCompare(b.name))
        .slice(0, mostFoldersListed),
    };
  }

  /** For a file: the granted folder that holds it, or else its repository, or else its own folder. */
  private projectOf(path: string, granted: string[]): string | undefined {
    const folder = existsSync(expandHome(path)) ? this.folderAt(dirname(path)) : undefined;
    if (!folder) return undefined;
    let top = folder;
    while (top !== dirname(top) && !existsSync(join(top, '.git'))) top = dirname(top);
    return granted.findLast((root) => contains(root, folder)) ?? (top === dirname(top) ? folder : top);
  }

  private folderAt(path: string): string | undefined {
    try {
      return this.grants.check(path);
    } catch {
      return undefined;
    }
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
