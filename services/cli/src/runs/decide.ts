import { setTimeout as sleep } from 'node:timers/promises';
import { type Approval, type Decision, operations, OrchestratorError } from '@orchestrator/proto';
import { find, inFull } from '../approvals/approvals.ts';
import type { Connection } from './connection.ts';
import { ask, choose } from './prompt.ts';

const lookMs = 400;

/** Shows an approval and does as the person says. False if they leave it for later. */
export async function putToPerson(connection: Connection, approval: Approval): Promise<boolean> {
  const { client, terminal } = connection;
  terminal.endLine();
  process.stderr.write(`\n${await connection.patiently(() => inFull(client, approval, process.stderr))}\n\n`);

  const question = new AbortController();
  void abortOnceDecided(connection, approval, question);
  const answer = await answerTo(approval, question.signal);
  const decidedElsewhere = question.signal.aborted;
  question.abort();
  if (decidedElsewhere) terminal.note('That was decided elsewhere.');
  if (!answer) return decidedElsewhere;

  // The stack may be restarting, and the person should not have to answer twice.
  await connection.patiently(() => find(client, approval.id));
  await client.call(operations.decide_approval, { approval_id: approval.id, ...answer }).catch((error: unknown) => {
    // If it still waits, it is shown again.
    if (!(error instanceof OrchestratorError)) throw error;
    terminal.problem(error.problem);
  });
  return true;
}

async function abortOnceDecided({ client }: Connection, approval: Approval, question: AbortController): Promise<void> {
  while (!question.signal.aborted) {
    await sleep(lookMs, undefined, { ref: false });
    const { status } = await find(client, approval.id).catch(() => approval);
    if (status !== 'pending') question.abort();
  }
}

type Answer = (Partial<Decision> & Pick<Decision, 'decision'>) | undefined;

async function answerTo({ action }: Approval, signal: AbortSignal): Promise<Answer> {
  if (action.kind === 'gate' && action.records) return report(signal);
  const unsandboxed = action.kind === 'command' && action.sandbox.kind === 'none';
  const mayRepeat = action.kind === 'command' && !action.network && !unsandboxed;
  const always = 'allow for the rest of the run' as const;
  switch (await choose('Approve?', ['yes', 'no', ...(mayRepeat ? [always] : []), 'later'], signal)) {
    case 'yes': {
      const confirmed =
        unsandboxed && (await choose('Run it directly on this computer?', ['yes', 'no'], signal)) === 'yes';
      return unsandboxed && !confirmed ? undefined : { decision: 'approve', confirm_unsandboxed: confirmed };
    }
    case always:
      return { decision: 'approve', for_rest_of_run: true };
    case 'no': {
      const wanted = action.kind === 'gate' ? 'Why not?' : 'What should the model do instead?';
      const comment = await ask(`${wanted} (Enter for no comment) `, signal);
      return comment === undefined ? undefined : { decision: 'reject', comment };
    }
    default:
      return undefined;
  }
}

/** At a `record` gate the decision is the outcome, and the comment is the report. */
async function report(signal: AbortSignal): Promise<Answer> {
  const outcome = await choose('How did it go?', ['succeeded', 'failed', 'later'], signal);
  if (outcome === undefined || outcome === 'later') return undefined;
  let comment: string | undefined = '';
  while (comment === '') comment = await ask('What did you run, and what did it print? ', signal);
  return comment === undefined ? undefined : { decision: outcome === 'succeeded' ? 'approve' : 'reject', comment };
}
