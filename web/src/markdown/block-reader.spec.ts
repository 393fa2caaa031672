import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import type { Token } from 'marked';
import { BlockReader } from './block-reader.ts';
import { readBlocks } from './read-blocks.ts';

const blocks = [
  '# Title',
  'Some words',
  'Heading\n---',
  '- one\n- two',
  '1. a\n\n   more',
  '> quote',
  '```js\na\n\nb\n```',
  '| a |\n|---|\n| 1 |',
];

test('reading a text as it grows gives the blocks of reading it whole', async () => {
  const property = fc.property(
    fc.array(fc.constantFrom(...blocks), { minLength: 1 }),
    fc.integer({ min: 1, max: 9 }),
    (parts, step) => {
      const text = parts.join('\n\n');
      const reader = new BlockReader();
      for (let end = 0; end < text.length; end += step) reader.read(text.slice(0, end));
      expect(reader.read(text).map(({ type, raw }) => [type, raw])).toEqual(
        readBlocks(text).map(({ type, raw }) => [type, raw]),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  ['So \\[ a*b*c \\]', ['a*b*c']],
  ['Both $x_1$ and \\(y_2\\).', ['x_1', 'y_2']],
  ['$$\na\n=\nb\n$$', ['a\n=\nb']],
  ['$$a$$ and $$b$$', ['a', 'b']],
  ['From $5 to $10, or $5-$10', []],
  ['Set $HOME/$USER or $A:$B, then ${X} and $(y) $', []],
  ['`$a$` costs \\$1 or 2$', []],
])('the formulas of %j', (text, formulas) => {
  const found = (tokens: Token[]): string[] =>
    tokens.flatMap((token) =>
      token.type === 'formula' ? [token.tex as string] : found('tokens' in token ? (token.tokens ?? []) : []),
    );
  expect(found(readBlocks(text))).toEqual(formulas);
});

test('a footnote is kept as written', () => {
  expect([...readBlocks('[^n]: note')]).toMatchObject([{ type: 'paragraph', text: '[^n]: note' }]);
});

test('finished blocks are not read again, until the text starts over', () => {
  const reader = new BlockReader();
  const text = blocks.join('\n\n');
  expect(reader.read(text)[0]).toBe(reader.read(`${text}\n\nmore`)[0]);
  expect(reader.read('Anew')).toMatchObject([{ text: 'Anew' }]);
});
