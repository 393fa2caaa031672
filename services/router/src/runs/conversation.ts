import type { ChatMessage } from '../backends/adapter.ts';
import type { Run } from '../generated/client.ts';

type Question = Pick<Run, 'message' | 'context'>;
export type PastTurn = Question & { answer: string | null };

/**
 * What a model is sent. A turn that got no answer is left out: many chat templates refuse two user
 * messages in a row, and a message that was too long would otherwise fail every turn after it.
 */
export function conversation(history: readonly PastTurn[], question: Question): ChatMessage[] {
  const earlier = history.flatMap((turn): ChatMessage[] =>
    turn.answer ? [asked(turn), { role: 'assistant', content: turn.answer }] : [],
  );
  return [...earlier, asked(question)];
}

function asked({ message, context }: Question): ChatMessage {
  return { role: 'user', content: context ? `${message}\n\n${context}` : message };
}
