import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { limits } from '@orchestrator/proto';
import * as fc from 'fast-check';
import { serverEvents } from './server-events.ts';

async function dataOf(body: Readable) {
  return (await Array.fromAsync(serverEvents(body))).flat().map(({ data }) => data);
}
const bodyOf = (...pieces: string[]) => Readable.from(pieces.map((piece) => Buffer.from(piece)));

test('the events are the same however the bytes are cut, and whatever ends the lines', async () => {
  const texts = fc.array(fc.string({ unit: 'grapheme' }));
  await fc.assert(
    fc.property(texts, fc.constantFrom('\n', '\r\n'), fc.array(fc.nat(300)), async (sent, end, cuts) => {
      const events = sent.map((text) => JSON.stringify({ text }));
      const bytes = Buffer.from(events.map((data) => `: alive${end}${end}data: ${data}${end}${end}`).join(''));
      const places = [0, ...cuts.toSorted((a, b) => a - b)];
      const pieces = places.map((start, index) => bytes.subarray(start, places[index + 1]));
      expect(await dataOf(Readable.from(pieces))).toEqual(events);
    }),
    { seed: 1 },
  );
});

test('a last event needs no blank line, and half of one is none', async () => {
  expect(await dataOf(bodyOf('data: {"a":1}\n\ndata: {"b":2}'))).toEqual(['{"a":1}', '{"b":2}']);
  expect(await dataOf(bodyOf('data: {"a":1}\n\ndata: {"b":'))).toEqual(['{"a":1}']);
});

test('a server that stays open after its end is left', async () => {
  const body = new Readable({ read: () => undefined });
  body.push('data: {}\n\ndata: [DONE]\n\ndata: {"late":1}\n\n');
  expect([await dataOf(body), body.destroyed]).toEqual([['{}'], true]);
});

test('a line that never ends is refused', async () => {
  await expect(dataOf(bodyOf('data: ', 'x'.repeat(limits.requestBytes), 'x'))).rejects.toThrow('passed 8 MiB');
});
