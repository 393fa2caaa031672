import type { Bus } from '@orchestrator/common';
import { type Caller, files, type Output } from '@orchestrator/proto';
import { mayWantChanges } from '../routing/intent.ts';
import type { Plan } from '../strategies/plan.ts';

const absolutePath = /(?<=^|[\s"'`(])(?:~\/|\/|[A-Za-z]:[\\/])[^\s"'`<>|]{1,1000}/g;
const quotedPath = /(?<=(["'`]))(?:~\/|\/|[A-Za-z]:[\\/])[^\n"'`]{1,1000}(?=\1)/g;
const mostMentions = 5;

export interface FolderWish {
  /** The caller's `cwd`, or else the thread's. Empty for none. */
  cwd: string | undefined;
  words: string;
  hasDefault: boolean;
  /** The work cannot go on without one. */
  isNeeded?: boolean;
}

/** Which granted folder, if any, a message is about. Most messages need not ask. */
export async function chooseFolder(
  bus: Bus,
  { cwd, words, hasDefault, isNeeded }: FolderWish,
  caller: Caller,
): Promise<Output<typeof files.chooseFolder>> {
  const mentioned = [quotedPath, absolutePath]
    .flatMap((form) => words.slice(0, 20_000).match(form) ?? [])
    .slice(0, mostMentions)
    .map((path) => path.replace(/[.,;:!?)]{1,4}$/, ''));
  const usesDefault = cwd === undefined && hasDefault && caller.role === 'owner';
  if (!cwd && !usesDefault && mentioned.length === 0) return {};
  return bus.call(files.chooseFolder, { cwd, mentioned }, { caller }).catch((error: unknown) => {
    if (isNeeded) throw error;
    return cwd || usesDefault ? { note: 'The fs-writer service is not answering, so the models had no files.' } : {};
  });
}

export function withFolder(
  plan: Plan,
  { root, note, grantable }: Output<typeof files.chooseFolder>,
  words: string,
): Plan {
  const told = { grantable, reason: [plan.reason, note].filter(Boolean).join(' ') };
  if (plan.strategy === 'debate')
    return { ...plan, ...told, folder: root, alwaysCloses: root !== undefined && mayWantChanges(words) };
  // Late shows no reason, so there the note is a message.
  if (plan.strategy === 'late')
    return { ...plan, ...told, folder: root, notice: [plan.notice, note].filter(Boolean).join(' ') };
  return { ...plan, ...told, folder: root };
}
