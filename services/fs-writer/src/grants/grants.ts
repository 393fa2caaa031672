import { statSync } from 'node:fs';

import { isAbsolute, resolve } from 'node:path';
import { Injectable } from '@nestjs/common';
import { expandHome, ServiceContext, SettingsFeed } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import { type ActionOf, type Caller, callerKey, OrchestratorError, type WritePolicy } from '@orchestrator/proto';
import type { Grant, PrismaClient } from '../generated/client.ts';
import { contains, realPath } from '../paths/confine.ts';
import { OffLimits } from '../paths/off-limits.ts';

/** Which folders models may work in, and for whom. */
@Injectable()
export class Grants {
  private rows: Grant[] | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database<PrismaClient>,
    private readonly settings: SettingsFeed<'fs-writer'>,
    private readonly offLimits: OffLimits,
  ) {}

  /** The real path of a folder, or the reason why it cannot be granted. */
  check(path: string): string {
    const refuse = (why: string, nextStep: string): OrchestratorError =>
      new OrchestratorError('invalid_input', `${path} ${why}.`, nextStep);
    const absolute = expandHome(path);
    if (!isAbsolute(absolute) || path.includes('\0'))
      throw refuse('is not an absolute path', 'Give one, such as /home/me/project.');
    const real = realPath(resolve(absolute));
    const { mountedRoot } = this.context.layout;
    if (mountedRoot && !contains(mountedRoot, real ?? absolute)) {
      throw refuse(
        `is outside ${mountedRoot}, the only folder that the containers can see`,
        'Set WORKSPACE_ROOT in .env to a folder that holds it, and run `docker compose up -d` again.',
      );
    }
    if (!real || !statSync(real, { throwIfNoEntry: false })?.isDirectory())
      throw refuse('is not a folder', 'Create it first, or correct the path.');
    if (this.offLimits.covers(real))
      throw refuse("holds the orchestrator's own files, or those of version control", 'Pick a project folder.');
    return real;
  }

  async policyFor(caller: Caller): Promise<WritePolicy> {
    const { workspaceCwd, allowlist } = await this.settings.current();
    const rows = await this.stored();
    const notes: string[] = [];
    // The folders in the settings are the owner's, and are shared only by a grant.
    const [defaultCwd, ...listed] = (caller.role === 'owner' ? [workspaceCwd, ...allowlist] : []).map((path) => {
      try {
        const real = path ? this.check(path) : undefined;
        return rows.some((row) => row.revoked && row.path === real) ? undefined : real;
      } catch (error) {
        if (!(error instanceof OrchestratorError)) throw error;
        notes.push(`${error.message} ${error.problem.nextStep}`);
        return undefined;
      }
    });
    const sharedWith = (row: Grant, ...names: string[]): boolean =>
      names.some((name) => (row.sharedWith as string[]).includes(name));
    const granted = rows.filter(
      (row) => !row.revoked && (caller.role === 'owner' || sharedWith(row, 'guests', callerKey(caller))),
    );
    return {
      allowedDirectories: [...new Set([defaultCwd, ...listed, ...granted.map(({ path }) => path)])].filter(
        (path) => path !== undefined,
      ),
      sharedWithGuests: granted.filter((row) => sharedWith(row, 'guests')).map(({ path }) => path),
      sharedWithClients: granted
        .filter((row) => caller.role === 'owner' && (row.sharedWith as string[]).some((name) => name !== 'guests'))
        .map(({ path }) => path),
      defaultCwd: defaultCwd ?? null,
      fileWrites: 'after-approval',
      note: notes.join(' ') || undefined,
    };
  }

  /** Asked at each use, since the grant may have been taken back, or the folder swapped for a link. */
  async require(root: string, caller: Caller): Promise<void> {
    const { allowedDirectories } = await this.policyFor(caller);
    if (realPath(root) === root && allowedDirectories.some((folder) => contains(folder, root))) return;
    throw new OrchestratorError(
      'forbidden',
      `${root} is not, or is no longer, a granted folder.`,
      'Grant it under Allowlist.',
    );
  }

  async change(action: ActionOf<'grant' | 'revoke'>): Promise<void> {
    const { path } = action;
    if (action.kind === 'grant' && this.check(path) !== path)
      throw new OrchestratorError('conflict', `${path} has become a link to another folder.`, 'Ask again.');
    await this.database.write(async (db) => {
      const known = ((await db.grant.findUnique({ where: { path } }))?.sharedWith ?? []) as string[];
      const sharedWith =
        action.kind === 'revoke' ? [] : [...new Set([...known, ...(action.shareWith ? [action.shareWith] : [])])];
      const row = { path, sharedWith, revoked: action.kind === 'revoke' };
      await db.grant.upsert({ where: { path }, create: row, update: row });
    });
    this.rows = undefined;
  }

  private async stored(): Promise<Grant[]> {
    if (this.rows) return this.rows;
    if (!(await this.database.hasRows('"Grant"'))) return [];
    return this.database.read(async (db) => (this.rows = await db.grant.findMany({ orderBy: { path: 'asc' } })));
  }
}
