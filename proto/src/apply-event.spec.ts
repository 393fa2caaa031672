import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { applyEvent, type ChatView } from './apply-event.ts';
import type { StreamEvent } from './events.ts';
import type { Message, Thread } from './threads.ts';

const waiting: Message = {
  id: 'm',
  runId: 'r',
  turn: 1,
  position: 1,
  role: 'assistant',
  status: 'thinking',
  content: '',
  createdAt: 0,
  attempt: 1,
};
const thread = { id: 't', messages: [] as Message[] } as Thread;
const empty: ChatView = { threads: [], thread };

const changed = (fields: Partial<Message>): StreamEvent => ({
  type: 'message.changed',
  threadId: 't',
  message: { ...waiting, ...fields },
});
const delta = (attempt: number, offset: number, text: string): StreamEvent => ({
  type: 'message.delta',
  threadId: 't',
  runId: 'r',
  messageId: 'm',
  field: 'content',
  attempt,
  offset,
  text,
});
const after = (events: StreamEvent[], view = empty) => events.reduce(applyEvent, view);

test('a sync taken at any moment, with any overlap, leads to the same view as following live', async () => {
  const attempts = fc.array(fc.array(fc.string({ minLength: 1 })), { minLength: 1, maxLength: 3 });
  const property = fc.property(attempts, fc.boolean(), fc.nat(), fc.nat(), (tries, finishes, a, b) => {
    const events = tries.flatMap((pieces, index) => [
      changed({ attempt: index + 1 }),
      ...pieces.map((text, n) => delta(index + 1, pieces.slice(0, n).join('').length, text)),
    ]);
    const content = tries.at(-1)!.join('');
    if (finishes) events.push(changed({ attempt: tries.length, status: 'finished', content }));
    const syncedAt = a % (events.length + 1);
    const listeningFrom = b % (syncedAt + 1);
    const sync: StreamEvent = { type: 'sync', threads: [], thread: after(events.slice(0, syncedAt)).thread };

    const resumed = after([sync, ...events.slice(listeningFrom)]);
    expect(resumed).toEqual(after(events));
    expect(resumed.thread?.messages.map((message) => message.content)).toEqual([content]);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a sync that ends inside a delta takes only the rest of it', () => {
  expect(after([changed({ content: 'Hel' }), delta(1, 0, 'Hello')]).thread?.messages[0]?.content).toBe('Hello');
});

test('missed text marks the view stale, and is not papered over', () => {
  expect(after([changed({}), delta(1, 5, 'late')])).toMatchObject({
    stale: true,
    thread: { messages: [{ content: '' }] },
  });
  expect(after([changed({}), delta(2, 0, 'new')]).stale).toBe(true);
});

test('text from before a revision is not applied to the message after it', () => {
  const view = after([changed({ revision: 1, reasoning: 'Let me see.' })]);
  expect(after([changed({}), delta(1, 0, 'Let me see.')], view)).toEqual(view);
});

test('text from a replica that was replaced is ignored', () => {
  const view = after([changed({ attempt: 2 }), delta(2, 0, 'new')]);
  expect(after([changed({ attempt: 1 }), delta(1, 3, 'old')], view)).toEqual(view);
});
