import { type Input, limits, MiB, type Operations, OrchestratorError } from '@orchestrator/proto';
import { holdsDeviceOutput, operatorTurn } from './device-output.ts';

const titleLength = 60;
const graphemes = new Intl.Segmenter();

export interface Question {
  message: string;
  context: string | null;
  localOnly: boolean;
}

export function questionOf(input: Input<Operations['chat_send']>): Question {
  const details = { Repository: input.repo_url, Branch: input.branch, 'Pull request': input.pr_url };
  const lines = Object.entries(details).flatMap(([label, value]) => (value ? [`${label}: ${value}`] : []));
  const context = [...lines, input.extra_context ?? ''].join('\n').trim();
  const { message } = input;
  if (Buffer.byteLength(message) + Buffer.byteLength(context) > limits.messageBytes) {
    const error = `The message is over the limit of ${String(limits.messageBytes / MiB)} MiB.`;
    throw new OrchestratorError('too_large', error, 'Send the part that matters.');
  }
  return { message, context: context || null, localOnly: holdsDeviceOutput(message) || holdsDeviceOutput(context) };
}

export function titleOf(message: string): string {
  const opening = operatorTurn(message)
    .trim()
    .slice(0, titleLength * 8)
    .replaceAll(/\s+/g, ' ');
  if (opening.length <= titleLength) return opening || 'Untitled';
  const cut = graphemes.segment(opening).containing(titleLength)?.index;
  return `${opening.slice(0, cut).trimEnd()}…`;
}
