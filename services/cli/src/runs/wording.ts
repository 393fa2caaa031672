import type { Run } from '@orchestrator/proto';

/** The services word their next steps for a caller of tools. */
const rewordings: [string | RegExp, string][] = [
  ['Ask for a fresh run to start over.', '`--fresh` starts over.'],
  ['Pick one from chat_list', 'Pick one from `runs --kind chat`'],
  ['Correct them and call again.', '`--help` lists the options.'],
  ['Grant one with add_allowed_dir or under Allowlist, and give it as cwd.', 'Give one with `--cwd`.'],
  [/\blist_approvals\b/g, '`approvals`'],
  [/\blist_agents\b/g, '`agents`'],
  [/\blist_runs\b/g, '`runs`'],
  [/\bget_run\b/g, '`status <run>`'],
  // What waits is shown apart, with the commands that decide it.
  [/Waiting for Approve: .*| Then call record_execution\./gs, ''],
];

export function inCommands(advice: string): string {
  return rewordings.reduce((text, [from, to]) => text.replaceAll(from, to), advice).trim();
}

export function stateOf({ status, approvalRequired, discarded, startedBy }: Run): string {
  const word = status === 'error' ? 'failed' : status;
  return [
    word,
    approvalRequired && status !== 'waiting' && 'to approve',
    discarded && 'changes dropped',
    startedBy && `from ${startedBy}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** Local time, in the order that sorts. */
export function timeOf(when: string | number): string {
  return new Date(when).toLocaleString('sv');
}
