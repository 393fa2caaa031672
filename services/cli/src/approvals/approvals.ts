import { styleText } from 'node:util';
import {
  type Action,
  type Approval,
  type Client,
  operations,
  OrchestratorError,
  revealed,
  whereItRuns,
  withoutUniformEndings,
} from '@orchestrator/proto';
import { ownerClient } from '../call.ts';
import { onlyMatch, shortId } from '../output/ids.ts';
import type { Setup } from '../setup.ts';

export interface ApproveOptions {
  leaveOut?: string[];
  forRestOfRun?: boolean;
  confirmUnsandboxed?: boolean;
}

const colours = { '+': 'green', '-': 'red', '@': 'cyan' } as const;

function say(text: string): void {
  console.log(revealed(text));
}

export function lineFor({ id, status, summary, requesterName }: Approval): string {
  return `${shortId(id)}  ${status.padEnd(9)}  ${summary.replaceAll('\n', '↵')}  (${requesterName})`;
}

export async function listApprovals({ layout }: Setup, all: boolean): Promise<void> {
  const approvals = await ownerClient(layout).call(operations.list_approvals, { status: all ? 'all' : 'pending' });
  for (const approval of approvals.toReversed()) say(lineFor(approval));
  say(approvals.length > 0 ? '\n`approvals <id>` shows one in full.' : 'Nothing waits for Approve.');
}

export async function showApproval({ layout }: Setup, id: string): Promise<void> {
  const client = ownerClient(layout);
  console.log(await inFull(client, await find(client, id), process.stdout));
}

/** All that a decision rests on, safe to write to `stream`, and in colour if that is a terminal. */
export async function inFull(client: Client, approval: Approval, stream: NodeJS.WriteStream): Promise<string> {
  const { action, warning, outcome, files = [] } = approval;
  const head = [lineFor(approval), warning, outcome].filter(Boolean).join('\n');
  const parts = [revealed(head), revealed(detailOf(action))];
  for (const file of files) {
    if (file.movedTo) parts.push(revealed(`${file.path} moves, unchanged, to ${file.movedTo}`));
    if (file.movedTo ?? file.movedFrom) continue;
    const { diff } = await client.call(operations.get_diff, { approval_id: approval.id, path: file.path });
    const lines = revealed(withoutUniformEndings(diff))
      .replace(/\n$/, '')
      .split('\n')
      .map((line) =>
        /^[-+@]/.test(line) ? styleText(colours[line[0] as keyof typeof colours], line, { stream }) : line,
      );
    parts.push([...(file.warning ? [revealed(`${file.path}: ${file.warning}`)] : []), ...lines].join('\n'));
  }
  return parts.filter(Boolean).join('\n\n');
}

function detailOf(action: Action): string {
  switch (action.kind) {
    case 'command':
      return `${action.command}\n\n${whereItRuns(action)}`;
    case 'tool':
      return action.arguments;
    case 'web':
      return action.text;
    case 'gate':
      return action.results;
    case 'changes':
      return action.trail
        ? `It also writes ${String(action.trail.commits.length)} commits to the branch ${action.trail.branch}.`
        : '';
    default:
      return '';
  }
}

export async function approve({ layout }: Setup, id: string, options: ApproveOptions): Promise<void> {
  const client = ownerClient(layout);
  const {
    status,
    outcome = '',
    replacedBy,
  } = await client.call(operations.decide_approval, {
    approval_id: (await find(client, id)).id,
    decision: 'approve',
    leave_out: options.leaveOut,
    for_rest_of_run: options.forRestOfRun,
    confirm_unsandboxed: options.confirmUnsandboxed,
  });
  if (status !== 'approved')
    throw new OrchestratorError(
      'conflict',
      outcome,
      replacedBy ? `\`approvals ${shortId(replacedBy)}\` shows the new diff.` : 'Ask the model again.',
    );
  say(outcome);
}

export async function reject({ layout }: Setup, id: string, comment: string): Promise<void> {
  const client = ownerClient(layout);
  const { outcome = '' } = await client.call(operations.decide_approval, {
    approval_id: (await find(client, id)).id,
    decision: 'reject',
    comment,
  });
  say(outcome);
}

export async function undo({ layout }: Setup, id: string | undefined): Promise<void> {
  const client = ownerClient(layout);
  const target = id === undefined ? await lastApplied(client) : await find(client, id);
  if (target.status === 'undone') {
    say('That has been undone already.');
    return;
  }
  const { outcome = '' } = await client.call(operations.undo_changes, { approval_id: target.id });
  say(`${target.summary}\n${outcome}`);
}

async function lastApplied(client: Client): Promise<Approval> {
  const approved = await client.call(operations.list_approvals, { status: 'approved' });
  const [last] = approved
    .filter(({ action }) => action.kind === 'changes')
    .sort((a, b) => (b.decidedAt ?? 0) - (a.decidedAt ?? 0));
  if (last) return last;
  throw new OrchestratorError(
    'not_found',
    'No changes have been applied lately.',
    '`approvals --all` lists what was decided.',
  );
}

export async function find(client: Client, id: string): Promise<Approval> {
  const matches = await client.call(operations.list_approvals, { status: 'all', id, limit: 2 });
  return onlyMatch(matches, 'approval', id, '`approvals --all` lists them.');
}
