import { durationInWords, operations, product, type RunDetail, toProblem } from '@orchestrator/proto';
import { section } from '../output/columns.ts';
import { shortId } from '../output/ids.ts';
import type { Connection } from './connection.ts';
import { exitCodeOfRun } from './exit-codes.ts';
import { rowOf } from './history.ts';
import { whatIsLeft } from './outcome.ts';
import { stateOf, timeOf } from './wording.ts';

/** The stack counts as running even if it cannot say what it does, as while it starts. */
export async function stackStatus({ client, terminal }: Connection, origin: string): Promise<void> {
  const running = `${product.title} is running at ${origin}.`;
  try {
    const [approvals, ...lists] = await Promise.all([
      client.call(operations.list_approvals, {}),
      ...(['running', 'queued', 'waiting'] as const).map((status) =>
        client.call(operations.list_runs, { status, limit: 200 }),
      ),
    ]);
    const runs = lists.flat();
    terminal.result({ origin, runs, approvals }, () =>
      paragraphs(
        `${running}\n`,
        section('Runs', runs.map(rowOf)),
        section(
          'Waiting for Approve',
          approvals.map((approval) => [shortId(approval.id), approval.summary]),
        ),
      ),
    );
  } catch (error) {
    const problem = toProblem(error);
    terminal.result({ origin, problem }, () => `${running}\nIts runs cannot be listed. ${problem.error}`);
  }
}

export async function runStatus(connection: Connection, start: string): Promise<void> {
  const run = await connection.readRun((await connection.findRun(start)).id);
  const left = await whatIsLeft(connection, run);
  connection.terminal.result(run, () => paragraphs(...inSections(run), left));
  process.exitCode = exitCodeOfRun(run);
}

function paragraphs(...parts: string[]): string {
  return parts.filter(Boolean).join('\n');
}

function inSections(run: RunDetail): string[] {
  const facts = [
    ['Run', run.id],
    ['Kind', [run.kind, run.workflowId ?? run.specialist].filter(Boolean).join(', ')],
    ['Status', stateOf(run)],
    ['Folder', run.cwd ?? ''],
    ['Started', timeOf(run.createdAt)],
    ['Used', `${durationInWords(run.durationMs)}, ${String(run.tokens)} tokens`],
  ];
  const steps = run.steps.map(({ position, task = '', role, backend = '', status, durationMs, outcome = '' }) => [
    String(position),
    task,
    role,
    backend,
    status,
    durationMs ? durationInWords(durationMs) : '',
    outcome,
  ]);
  return [
    section(
      run.title,
      facts.filter(([, value]) => value),
    ),
    section(
      'Tasks',
      run.tasks.map(({ id, status, title, reason = '' }) => [id, status, title, reason]),
    ),
    section('Steps', steps),
  ];
}
