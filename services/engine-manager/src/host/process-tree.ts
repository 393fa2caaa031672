import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** Every process of an engine inherits this variable, which finds it even after its parent has died. */
export const markName = 'AGENT_ORCHESTRATOR_ENGINE';

function fromProc(path: string): string | undefined {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    return undefined;
  }
}

/** The fields of /proc/<pid>/stat after the name. Undefined for a process that has ended. */
function statOf(pid: number): string[] | undefined {
  const fields = fromProc(`${String(pid)}/stat`)
    ?.replace(/^.*\) /s, '')
    .split(' ');
  // It is listed as ended once its first thread is, while the others still hold its port and its GPU.
  return fields?.[0] === 'Z' && Number(fields[17]) <= 1 ? undefined : fields;
}

/** Tells a process from a later one with its id. Undefined if none has it. */
export function birthOf(pid: number): string | undefined {
  if (process.platform === 'linux') {
    const started = statOf(pid)?.[19];
    return started && `${fromProc('sys/kernel/random/boot_id') ?? ''}${started}`;
  }
  const [program = '', ...args] =
    process.platform === 'win32'
      ? ['powershell', '-NoProfile', '-Command', `(Get-Process -Id ${String(pid)}).StartTime.Ticks`]
      : ['ps', '-o', 'lstart=', '-p', String(pid)];
  try {
    return execFileSync(program, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }).trim() || undefined;
  } catch {
    return undefined;
  }
}

export function exists(pid: number): boolean {
  return process.platform === 'linux' ? statOf(pid) !== undefined : signal(pid, 0);
}

/**
 * What to signal in order to reach an engine's whole tree. `leader` is given only while that id is known to be ours.
 * On Linux these are the processes with the mark or in the leader's session, and elsewhere the leader's group.
 */
export function treeOf(mark: string, leader: number | undefined): number[] {
  if (process.platform !== 'linux')
    return leader ? [process.platform === 'win32' ? leader : -leader].filter((pid) => signal(pid, 0)) : [];
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => {
      const session = pid ? statOf(pid)?.[3] : undefined;
      return (
        session !== undefined &&
        (Number(session) === leader || fromProc(`${String(pid)}/environ`)?.includes(`${markName}=${mark}`))
      );
    });
}

export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    if (name !== 0 && process.platform === 'win32')
      execFileSync('taskkill', ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore' });
    else process.kill(pid, name);
    return true;
  } catch {
    return false;
  }
}
