import type { Approval, RunDetail } from '@orchestrator/proto';
import { find, lineFor } from '../approvals/approvals.ts';
import { shortId } from '../output/ids.ts';
import type { Connection } from './connection.ts';
import { exitCodeOfRun } from './exit-codes.ts';

/** The last words of a command that has followed a run, and its exit code. */
export async function conclude(connection: Connection, run: RunDetail): Promise<void> {
  const { terminal } = connection;
  if (terminal.json) terminal.data(run, 2);
  terminal.note(await whatIsLeft(connection, run));
  process.exitCode = exitCodeOfRun(run);
}

/** Why a run is not simply done, and what to do about it. */
export async function whatIsLeft({ client }: Connection, run: RunDetail): Promise<string> {
  const waiting = await Promise.all((run.approvalIds ?? []).map((id) => find(client, id)));
  return [
    run.error,
    run.canRetry && `\`retry ${shortId(run.id)}\` takes it up again, and keeps what is finished.`,
    ...waiting.map((approval) => `Waiting for Approve:\n  ${lineFor(approval)}\n  ${howToDecide(approval, run.id)}`),
  ]
    .filter(Boolean)
    .join('\n');
}

function howToDecide({ id: whole, action }: Approval, runId: string): string {
  const id = shortId(whole);
  if (action.kind === 'gate' && action.records) {
    const record = JSON.stringify({ run_id: runId, step: action.step, outcome: 'succeeded', output: '...' });
    return `Report with \`attach ${shortId(runId)}\` on a terminal, or with \`call record_execution '${record}'\`.`;
  }
  const flag = action.kind === 'command' && action.sandbox.kind === 'none' ? ' --confirm-unsandboxed' : '';
  return `\`approvals ${id}\` shows it. Decide with \`approve ${id}${flag}\` or \`reject ${id} [comment]\`.`;
}
