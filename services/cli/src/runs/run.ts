import { entryInWords, isUnderWay, operations, OrchestratorError, type Run } from '@orchestrator/proto';
import { shortId } from '../output/ids.ts';
import type { Connection } from './connection.ts';
import { folderFor } from './folder.ts';
import { follow } from './follow.ts';
import { readMessage, readPlan } from './input.ts';
import { conclude } from './outcome.ts';
import { inCommands, stateOf } from './wording.ts';

export interface RunOptions {
  specialist?: string;
  workflow?: string;
  team?: boolean;
  plan?: string;
  test?: string | false;
  gitTrail?: boolean;
  fresh?: boolean;
  localOnly?: boolean;
  maxTurns?: number;
  maxTokens?: number;
  maxSeconds?: number;
  cwd?: string;
  detach?: boolean;
}

export async function run(connection: Connection, words: string[], options: RunOptions): Promise<void> {
  await afterStart(connection, () => start(connection, words, options), options);
}

export async function retry(
  connection: Connection,
  id: string,
  task: string | undefined,
  options: RunOptions,
): Promise<void> {
  const { id: run_id } = await connection.findRun(id);
  await afterStart(
    connection,
    () => connection.client.call(operations.retry_run, { run_id, task, wait: false }),
    options,
  );
}

export async function attach(connection: Connection, id: string): Promise<void> {
  await watch(connection, await connection.findRun(id), 0);
}

export async function cancel(connection: Connection, start: string): Promise<void> {
  const before = await connection.findRun(start);
  await connection.client.call(operations.cancel_run, { run_id: before.id });
  // It has stopped only once its report is written, and until then cannot be retried.
  const after = await connection.client.call(operations.get_run, { run_id: before.id, wait: true });
  const hadEnded = !isUnderWay(before) && before.status !== 'waiting';
  connection.terminal.result(
    after,
    () => `Run ${shortId(after.id)}${hadEnded ? ' had ended' : ''}: ${stateOf(after)}.`,
  );
}

async function start(connection: Connection, words: string[], options: RunOptions): Promise<Run> {
  const { client, terminal } = connection;
  const { specialist, workflow, plan, test, gitTrail, fresh } = options;
  const isTeam = options.team === true || plan !== undefined;
  if (plan !== undefined && words.length > 0)
    throw new OrchestratorError('invalid_input', 'A run takes a prompt or a plan, and not both.', 'Leave one out.');
  if (!isTeam && (test ?? gitTrail ?? fresh) !== undefined)
    throw new OrchestratorError(
      'invalid_input',
      '--test, --no-test, --git-trail and --fresh are for a team.',
      'Add `--team`, or give a plan with `--plan`.',
    );
  const task = plan === undefined ? await readMessage(words, 'prompt') : await readPlan(plan);
  const terms = {
    cwd: await folderFor(connection, options.cwd, isTeam),
    local_only: options.localOnly,
    max_turns: options.maxTurns,
    max_tokens: options.maxTokens,
    max_seconds: options.maxSeconds,
    wait: false,
  };
  if (isTeam)
    return client.call(operations.run_team, {
      ...terms,
      ...(plan === undefined ? { goal: task } : { plan: task }),
      test_command: test === false ? '' : test,
      git_trail: gitTrail,
      fresh,
    });
  if (specialist !== undefined) return client.call(operations.dispatch, { ...terms, specialist, task });
  if (workflow !== undefined) return client.call(operations.run_workflow, { ...terms, workflow, task });
  const routed = await client.call(operations.route_task, { ...terms, task, run: true });
  terminal.note(`Given to ${routed.specialists.join(', then ')}. ${routed.reason}`);
  return routed.run as Run;
}

async function afterStart(connection: Connection, begin: () => Promise<Run>, { detach }: RunOptions): Promise<void> {
  // A run that is taken up again has a past, which is not news.
  const since = Date.now();
  const begun = await begin();
  connection.terminal.note(inCommands(begun.note ?? ''));
  if (detach) connection.terminal.result(begun, () => begun.id);
  else await watch(connection, begun, since);
}

async function watch(connection: Connection, { id, cwd }: Run, since: number): Promise<void> {
  const { terminal } = connection;
  terminal.note(`Run ${shortId(id)}${cwd ? `, in ${cwd}` : ''}`);
  let printed = '';
  const last = await follow(connection, id, {
    onEntry: (entry) => {
      if (entry.at >= since && entry.type !== 'model') terminal.note(entryInWords(entry), 'dim');
    },
    onPause: (now) => {
      if (terminal.json || isUnderWay(now) || now.status === 'waiting' || now.text === printed) return;
      terminal.line(now.text);
      printed = now.text;
    },
  });
  await conclude(connection, last);
}
