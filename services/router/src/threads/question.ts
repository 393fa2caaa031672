import { type Input, limits, MiB, OrchestratorError, type procedures } from '@orchestrator/proto';
import { holdsDeviceOutput } from '../late/device-output.ts';
import { unwrap, type Wrap } from '../late/wrap.ts';
import { addresseeOf } from '../routing/names.ts';
import { type Attached, inWords } from './attachments.ts';

const titleLength = 60;
const graphemes = new Intl.Segmenter();

export interface Question {
  /** What the person typed. */
  message: string;
  context: string | null;
  deviceOutput: string | null;
  localOnly: boolean;
  keptLocal?: boolean | undefined;
  files?: Attached[];
  wrap?: Wrap | undefined;
  /** The `@name` that the message starts with. */
  addressee?: string | undefined;
}

type Asked = Pick<
  Input<typeof procedures.startTurn>,
  'message' | 'extra_context' | 'repo_url' | 'branch' | 'pr_url' | 'captures' | 'local_only'
>;

export function questionOf(input: Asked, files: Attached[] = []): Question {
  const details = { Repository: input.repo_url, Branch: input.branch, 'Pull request': input.pr_url };
  const lines = Object.entries(details).flatMap(([label, value]) => (value ? [`${label}: ${value}`] : []));
  const context = [[...lines, input.extra_context ?? ''].join('\n'), ...files.map(inWords)].join('\n\n').trim();
  if (Buffer.byteLength(input.message) + Buffer.byteLength(context) > limits.messageBytes) {
    const error = `The message is over the limit of ${String(limits.messageBytes / MiB)} MiB.`;
    throw new OrchestratorError('too_large', error, 'Send the part that matters.');
  }
  // Device output outside the wrap could not be kept from a speaker that is sent the operator's words.
  const wrap = holdsDeviceOutput(context) || files.length > 0 ? undefined : unwrap(input.message);
  const typed = wrap?.operatorTurn ?? input.message;
  const captures = wrap && !wrap.continues ? (input.captures ?? []) : [];
  const deviceOutput = [wrap?.deviceOutput ?? [], captures].flat().join('\n\n') || null;
  const keptLocal = input.local_only === true;
  const localOnly =
    keptLocal || (wrap ? deviceOutput !== null : holdsDeviceOutput(typed) || holdsDeviceOutput(context));
  const mention = addresseeOf(typed);
  if (mention && !mention.rest.trim()) {
    throw new OrchestratorError(
      'invalid_input',
      `There is nothing after @${mention.name}.`,
      'Put the message after the name.',
    );
  }
  return {
    message: typed,
    context: context || null,
    deviceOutput,
    localOnly,
    keptLocal,
    files,
    wrap,
    addressee: mention?.name,
  };
}

/** A title is shown in lists, so one is never made of device output. */
export function titleOf(message: string): string {
  if (holdsDeviceOutput(message)) return 'Device output';
  const opening = message
    .trim()
    .slice(0, titleLength * 8)
    .replaceAll(/\s+/g, ' ');
  if (opening.length <= titleLength) return opening || 'Untitled';
  const cut = graphemes.segment(opening).containing(titleLength)?.index;
  return `${opening.slice(0, cut).trimEnd()}…`;
}
