import { type ChatMessage, textOf } from '@orchestrator/proto';
import type { Run } from '../generated/client.ts';
import { fenceDeviceOutput } from '../late/device-output.ts';
import { addresseeOf } from '../routing/names.ts';
import type { Plan } from '../strategies/plan.ts';
import { cutsFor } from './fit-history.ts';
import type { Images } from './history.ts';

type Question = Pick<Run, 'turn' | 'message' | 'context' | 'deviceOutput'>;
type Turn = Question & { late?: Plan['late'] | null; answer?: string | null };
export type PastTurn = Turn & {
  afterTurn: number | null;
  /** JSON. */
  attachments: string | null;
  blind: number | bigint | null;
  backend: string | null;
  agentId: string | null;
  /** What was put to the user in that turn, and what came of it. */
  decisions: string | null;
};

/** Once no history is left to drop, tool results are shortened, the older ones first. */
const resultsKept = [
  { results: 4, characters: Infinity },
  { results: 1, characters: Infinity },
  { results: 1, characters: 6000 },
  { results: 1, characters: 1500 },
];

export interface Prompt {
  messages: ChatMessage[];
  omittedTurns: number;
  deviceOutputCut: boolean;
  allResults: boolean;
}

interface Makings {
  plan: Plan;
  question: Question;
  images?: Images | undefined;
  /** The speaker's own instructions. */
  system: string | undefined;

  /** The strategy's, for this step. They come last, so that all that is before them stays in the engine's cache. */
  instructions: string | undefined;
  /** The step's own turns and tool results so far. */
  transcript: ChatMessage[];
}

/**
 * What a model may be sent, from everything down to the least that will do. A turn that got no answer is left out:
 * many chat templates refuse two user messages in a row, and one that was too long would fail every turn after it.
 */
export function* promptsFor(
  history: readonly PastTurn[],
  { plan, question, images, system, instructions, transcript }: Makings,
): Generator<Prompt> {
  const past = history
    .map((turn) =>
      turn.decisions ? { ...turn, answer: `${turn.answer ?? ''}\n\n[Orchestrator: ${turn.decisions}]`.trim() } : turn,
    )
    .filter(({ answer, blind }) => answer && (blind || !plan.blind));
  const turns: Turn[] = [...past, { ...question, late: plan.late }];
  // Late's last question brought the terminals as they are now, and the turns since are tool results for it.
  const anchor = turns.findLastIndex(({ late }) => late === 'question');
  const pinned = plan.late === 'continuation' && anchor !== -1 ? anchor : past.length;
  const rules = [plan.system, system].filter(Boolean).join('\n\n');
  const opening: ChatMessage[] = [
    ...(rules ? [{ role: 'system' as const, content: rules }] : []),
    ...(plan.earlier ?? []),
  ];

  let shortest: Prompt | undefined;
  for (const { cut, share } of reductions(past.length, pinned, !plan.blind && question.deviceOutput !== null)) {
    const kept = turns.flatMap((turn, index): ChatMessage[] => {
      if (index < cut && index !== pinned) return [];
      const terminal =
        turn.deviceOutput && index >= anchor && !plan.blind ? fenceDeviceOutput(turn.deviceOutput, share) : '';
      const words = addresseeOf(turn.message)?.rest ?? turn.message;
      // Small models go on from whatever comes last, so a question comes after its files.
      const hasFiles = index === past.length ? plan.attachments : past[index]?.attachments;
      const parts = [
        terminal,
        ...(hasFiles ? [turn.context, words] : [words, turn.context]),
        index === past.length && instructions,
      ];
      const text = parts.filter(Boolean).join('\n\n');
      const shown = images?.get(turn.turn)?.map((url) => ({ type: 'image_url', image_url: { url } }));
      const asked = { role: 'user' as const, content: shown ? [...shown, { type: 'text', text }] : text };
      return turn.answer ? [asked, { role: 'assistant', content: turn.answer }] : [asked];
    });
    shortest = {
      messages: [...opening, ...kept],
      omittedTurns: cut > pinned ? cut - 1 : cut,
      deviceOutputCut: share < 1,
      allResults: true,
    };
    yield { ...shortest, messages: [...shortest.messages, ...transcript] };
  }
  if (!shortest || !transcript.some(({ role }) => role === 'tool')) return;
  for (const { results, characters } of resultsKept)
    yield {
      ...shortest,
      messages: [...shortest.messages, ...withFewerResults(transcript, results, characters)],
      allResults: false,
    };
}

function withFewerResults(transcript: ChatMessage[], results: number, characters: number): ChatMessage[] {
  const latest = transcript.filter(({ role }) => role === 'tool').slice(-results);
  return transcript.map((message) => {
    const kept = latest.includes(message) ? characters : 200;
    const text = textOf(message);
    if (message.role !== 'tool' || text.length <= kept) return message;
    return {
      ...message,
      content: `${text.slice(0, kept).toWellFormed()}\n[The rest does not fit your context. Ask for a few lines at a time.]`,
    };
  });
}

/** First go the turns before the pinned one, then much of the device output, then the turns after, then most of it. */
function reductions(turns: number, pinned: number, hasDeviceOutput: boolean): { cut: number; share: number }[] {
  const cuts = cutsFor(turns);
  const shares = (cut: number, ...parts: number[]): { cut: number; share: number }[] =>
    parts.map((share) => ({ cut, share }));
  if (!hasDeviceOutput) return cuts.flatMap((cut) => shares(cut, 1));
  return [
    ...cuts.filter((cut) => cut < pinned).flatMap((cut) => shares(cut, 1)),
    ...shares(pinned, 1, 1 / 2, 1 / 4),
    ...cuts.filter((cut) => cut > pinned + 1).flatMap((cut) => shares(cut, 1 / 4)),
    ...shares(turns, 1 / 8, 1 / 16, 1 / 64),
  ];
}
