import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, type Layout, readSettingsFile, writePrivateFile } from '@orchestrator/common/disk';
import { OrchestratorError } from '@orchestrator/proto';
import Sqlite from 'better-sqlite3';
import type { Setup } from '../setup.ts';

export interface StackRecord {
  startedBy: 'npm' | 'compose';
  pid: number;
  origin: string;
  mcpOnly?: boolean;
}

export function originOf(port: number): string {
  return `http://127.0.0.1:${String(port)}`;
}

const lockFile = (layout: Layout): string => join(layout.stateDir, 'stack.lock');
const recordFile = (layout: Layout): string => join(layout.stateDir, 'stack.json');
/** It is there while a restore moves its files into place. */
export const restoreMark = (layout: Layout): string => join(layout.stateDir, 'restore.unfinished');

/** Looking takes a shared lock, so that two who look do not take each other for a stack. */
const locking = { shared: 'SELECT 1 FROM sqlite_schema', exclusive: 'PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE' };

/** Keeps the lock from being collected. */
const held: Sqlite.Database[] = [];

/**
 * SQLite serves as a portable file lock. The system releases it however its holder dies,
 * so the record beside it is never believed about a process that has gone.
 */
function tryLock(file: string, mode: keyof typeof locking): Sqlite.Database | undefined {
  const lock = new Sqlite(file, { timeout: mode === 'shared' ? 0 : 200 });
  try {
    return lock.exec(locking[mode]);
  } catch (error) {
    lock.close();
    if (errorCode(error) === 'SQLITE_BUSY') return undefined;
    throw error;
  }
}

function readRecord(layout: Layout): StackRecord | undefined {
  const text = readSettingsFile(recordFile(layout));
  return text ? (JSON.parse(text) as StackRecord) : undefined;
}

export function runningStack(layout: Layout): StackRecord | undefined {
  if (!existsSync(lockFile(layout)) || tryLock(lockFile(layout), 'shared')?.close()) return undefined;
  return readRecord(layout);
}

/** Keeps any stack from starting, until this process exits. */
export function lockState(layout: Layout): void {
  const lock = tryLock(lockFile(layout), 'exclusive');
  if (!lock) throw alreadyRunning(layout, readRecord(layout));
  held.push(lock);
}

/** Makes this process the one stack of its state folder, until it exits. */
export function lockStack(
  layout: Layout,
  startedBy: StackRecord['startedBy'],
  { port, mcpOnly }: Setup['doors'],
): void {
  lockState(layout);
  const note = readSettingsFile(restoreMark(layout));
  if (note !== undefined)
    throw new OrchestratorError('conflict', 'A restore was cut short.', `Run \`restore\` again. ${note}`.trim());
  process.once('exit', () => rmSync(recordFile(layout), { force: true }));
  writePrivateFile(
    recordFile(layout),
    JSON.stringify({ startedBy, pid: process.pid, origin: originOf(port), mcpOnly }),
  );
}

/** Two spawners would each answer for half of the engines. */
export function lockHost(layout: Layout): void {
  const lock = tryLock(join(layout.stateDir, 'host.lock'), 'exclusive');
  if (!lock) throw new OrchestratorError('conflict', '`host` is already running for this stack.', 'One is enough.');
  held.push(lock);
}

export function requireStack(layout: Layout): StackRecord {
  const stack = runningStack(layout);
  if (!stack)
    throw new OrchestratorError(
      'unavailable',
      'Agent Orchestrator is not running.',
      `Start it with ${layout.command('start')}.`,
    );
  return stack;
}

export function alreadyRunning(layout: Layout, stack: StackRecord | undefined): OrchestratorError {
  const compose = stack?.startedBy === 'compose';
  const where = stack
    ? ` at ${stack.origin} (${compose ? 'under docker compose' : `process ${String(stack.pid)}`})`
    : '';
  return new OrchestratorError(
    'conflict',
    `Agent Orchestrator is already running${where}.`,
    `${stack?.mcpOnly ? 'Use it' : `Open it and sign in with the token in ${layout.tokenFile}`}, or stop it with ${compose ? '`docker compose down`' : layout.command('stop')}.`,
  );
}
