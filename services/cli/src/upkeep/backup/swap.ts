import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode, type Layout, writePrivateFile } from '@orchestrator/common/disk';
import { restoreMark } from '../../state/stack-lock.ts';

export type Move = [from: string, to: string];

/** Makes all the moves, or takes back those that it made. If it is killed between them, its mark keeps the stack from starting. */
export function swap(layout: Layout, moves: Move[], note: string): void {
  const mark = restoreMark(layout);
  const wasMarked = existsSync(mark);
  if (!wasMarked) writePrivateFile(mark, note);
  const made: Move[] = [];
  try {
    for (const [from, to] of moves) {
      move(from, to);
      made.unshift([from, to]);
    }
  } catch (error) {
    for (const [from, to] of made) move(to, from);
    if (!wasMarked) rmSync(mark);
    throw error;
  }
  rmSync(mark);
}

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
  try {
    renameSync(from, to);
  } catch (error) {
    // The config may be on another disk than the state.
    if (errorCode(error) !== 'EXDEV') throw error;
    copyFileSync(from, to);
    rmSync(from);
  }
}
