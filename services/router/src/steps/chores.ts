import { OrchestratorError } from '@orchestrator/proto';
import type { Assignment } from '../agent/assignment.ts';
import { submitChanges } from '../agent/changes.ts';
import { permitsFor } from '../agent/permits.ts';
import type { Workspace } from '../agent/workspace.ts';
import type { Step } from '../generated/client.ts';
import type { Chore } from '../strategies/plan.ts';
import { type TestVerdict, type Verdict, verdictInWords } from '../strategies/team/verdict.ts';
import { paragraphs } from '../prompts/paragraphs.ts';
import { commandToolName, runCommand } from '../tools/command.ts';
import { findingsIn } from './inspection.ts';
import { toolHappening } from '../runs/journal.ts';
import { authorOf } from '../runs/lineage.ts';
import type { LiveMessage } from './live-message.ts';
import { findTestCommand } from './test-command.ts';

const gateDiffLength = 20_000;
const inspectedLength = 1_000_000;

type Setting = Pick<Assignment, 'step' | 'workspace' | 'resume' | 'signal' | 'request' | 'journal'> & {
  live: LiveMessage | undefined;
  withdrawWaits: () => Promise<unknown>;
};
type ChoreOf<Kind> = Extract<Chore, { kind: Kind }>;

/** A step of a graph that needs no model. */
export async function doChore(chore: Chore, setting: Setting): Promise<Partial<Step>> {
  const { step, workspace, request } = setting;
  if (chore.kind === 'gate') return passGate(chore, setting);
  if (chore.kind === 'offer' && step.note) await setting.withdrawWaits();
  if (!workspace) return { finishReason: 'complete' };
  if (chore.kind === 'inspect') return inspect(chore, workspace);
  if (chore.kind === 'test') return test(chore, workspace, setting);
  const { warning, trail } = chore;
  return {
    finishReason: 'complete',
    ...(await submitChanges(step, workspace, request, { warning, trail, revisable: true })),
  };
}

async function passGate(
  { work, ...gate }: ChoreOf<'gate'>,
  { step, request, resume, workspace }: Setting,
): Promise<Partial<Step>> {
  const diffs = (await workspace?.authored({ authors: work.map(authorOf), characters: gateDiffLength })) ?? [];
  const indented = diffs
    .map(({ diff }) => diff)
    .join('')
    .replaceAll(/^/gm, '    ');
  const draft =
    diffs.length > 0 &&
    `## Changes in the draft\n\nThey are not on disk, and wait for Approve at the end.\n\n${indented}`;
  const action = { ...gate, results: paragraphs(gate.results, draft), step: step.task ?? '' };
  const passed = await permitsFor(request, authorOf(step), resume)(action, () => Promise.resolve({ isOpen: true }));
  if ('awaits' in passed) return { finishReason: 'paused', ...passed.awaits };
  if ('refused' in passed) throw new OrchestratorError('forbidden', passed.refused, '');
  return { finishReason: 'complete', content: resume?.reply ?? 'Approved.' };
}

async function inspect({ work }: ChoreOf<'inspect'>, workspace: Workspace): Promise<Partial<Step>> {
  const diffs = await workspace.authored({ authors: work.map(authorOf), characters: inspectedLength });
  const findings = findingsIn(diffs);
  return {
    ...judged({ passed: findings.length === 0, findings }, 'No placeholders', 'Failed'),
    content: diffs
      .map(({ diff }) => diff)
      .join('')
      .slice(0, 100_000)
      .toWellFormed(),
  };
}

async function test(
  chore: ChoreOf<'test'>,
  workspace: Workspace,
  { step, request, resume, signal, live, journal }: Setting,
): Promise<Partial<Step>> {
  const command = chore.command ?? (await findTestCommand(workspace));
  if (!command) return { finishReason: 'complete', note: 'No test command was found, so no tests were run.' };
  const named = { tool: commandToolName, subject: command };
  const startedAt = Date.now();
  const onOutput = (output?: string): void => live?.showActivity([{ ...named, status: 'running', output }]);
  const wanted = { ...(await workspace.commandFor(command, false, chore.image)), keepsNothing: true };
  const ran = await permitsFor(
    request,
    authorOf(step),
    resume,
  )(wanted, (action, ticket) => {
    onOutput();
    return runCommand(workspace, { action, ticket }, { signal, onOutput });
  });
  if ('awaits' in ran) return { finishReason: 'paused', ...ran.awaits };
  if ('refused' in ran) {
    journal.add(toolHappening(step, named, startedAt, 'refused'));
    if (chore.hasFailed)
      throw new OrchestratorError(
        'forbidden',
        'The tests have failed, and were not allowed to run again.',
        'A retry asks once more.',
      );
    return { finishReason: 'complete', note: 'The tests were not allowed to run.' };
  }
  const { text, failed = false } = ran;
  const status = failed ? 'failed' : 'done';
  journal.add(toolHappening(step, named, startedAt, status));
  live?.showActivity([{ ...named, status }]);
  // No rework mends this, and a coder who tried would damage the project.
  if (text.endsWith('Exit code 127.'))
    return {
      status: 'error',
      content: text,
      error: `${command} needs a program that the sandbox lacks.`,
      nextStep: 'Install it, or set sandbox.image or the test command.',
    };
  const findings = failed ? [{ severity: 'major' as const, text: `${command}: ${text.split('\n').at(-1) ?? ''}` }] : [];
  return {
    ...judged({ passed: !failed, findings, command }, `The tests pass (${command})`, 'The tests fail'),
    content: text,
  };
}

function judged(verdict: Verdict | TestVerdict, good: string, bad: string): Partial<Step> {
  return { finishReason: 'complete', result: JSON.stringify(verdict), note: verdictInWords(verdict, good, bad) };
}
