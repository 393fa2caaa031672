import { readdirSync, readFileSync } from 'node:fs';
import type { Program } from '../support/program.ts';

const tickMs = 10;
const pageMiB = 1 / 256;

/** Every process in a program's group, as Linux reports it. */
export function processesOf({ pid: group }: Program) {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const [, name = '', rest = ''] = /\((.*)\) (.*)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))!;
      const fields = rest.split(' ').map(Number);
      if (!Number(pid) || fields[2] !== group) return [];
      return [{ name, cpuMs: (fields[11]! + fields[12]!) * tickMs, residentMiB: fields[21]! * pageMiB }];
    } catch {
      // Not a process, or one that has ended meanwhile.
      return [];
    }
  });
}

export function totalOf(program: Program, figure: 'cpuMs' | 'residentMiB') {
  return processesOf(program).reduce((sum, one) => sum + one[figure], 0);
}
