import { expect, test } from '@jest/globals';
import { parseConfig } from './config-json.ts';

test("reads Python's Infinity, and leaves the word alone in a string", () => {
  expect(parseConfig('{"limit": [0.0, Infinity], "name": "\\" Infinity"}', 'c')).toEqual({
    limit: [0, null],
    name: '" Infinity',
  });
});

test.each(['', '[]', '<html>', '{"a":'])('refuses %j by name', (text) => {
  expect(() => parseConfig(text, 'config.json of a/b')).toThrow('config.json of a/b does not hold a JSON object');
});
