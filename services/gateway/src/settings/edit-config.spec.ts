import { expect, test } from '@jest/globals';
import { withEntry, withoutEntries } from './edit-config.ts';

const text = `backends:
  a: &a
    type: vllm

  # old:
  #   type: ollama

  # About b
  b:
    type:   openai

  c: *a

# The end
`;

test('a removed entry takes only its own comment with it', () => {
  expect(withoutEntries(text, 'backends', ['b'])).toBe(text.replace(/ {2}# About b.*openai\n\n/s, ''));
});

test('an entry is added after the last, and the comment at the end stays there', () => {
  expect(withEntry(text, 'backends', 'd', { type: 'cursor' })).toBe(
    text.replace('*a\n', '*a\n  d:\n    type: cursor\n'),
  );
});

test('an edit that would break an alias is refused', () => {
  expect(() => withoutEntries(text, 'backends', ['a'])).toThrow('without its anchor');
  expect(() => withEntry(text, 'backends', 'c', { model: 'm' })).toThrow('from an alias');
});
