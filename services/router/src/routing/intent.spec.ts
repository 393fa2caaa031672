import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { MiB } from '@orchestrator/proto';
import { type Intent, isControl, readIntent } from './intent.ts';

// Both tables were written and labelled by a model. The rules are fitted to the first; keep the second unseen.
describe.each([
  ['labelled-prompts.tsv', 350, 338],
  ['unseen-prompts.tsv', 150, 128],
])('%s, of %i prompts', (file, rows, right) => {
  const table = readFileSync(join(import.meta.dirname, file), 'utf8')
    .trim()
    .split('\n')
    .map((row) => {
      const [label, prompt] = row.split('\t') as [Intent, string];
      return { label, prompt, ...readIntent(prompt.replaceAll('\\n', '\n')) };
    });
  const wrong = table.filter(({ label, intent }) => label !== intent);

  test('none that wants a model is answered by the orchestrator', () => {
    expect(wrong.filter(({ label, intent }) => isControl(intent) && !isControl(label))).toEqual([]);
  });

  test(`at least ${right} get their label, and most need no classifier`, () => {
    expect(table.length - wrong.length).toBeGreaterThanOrEqual(right);
    expect(table.filter(({ clear }) => clear).length).toBeGreaterThan(rows / 2);
  });
});

test.each([
  ['Write a function that lists GPUs', 'question'],
  ['list GPUs', 'hardware'],
  ...['download acme/tiny-GGUF:Q8_0', 'stop beta-Q4_K_M', 'stop all models'].map((message) => [message, 'engine']),
  ...[
    'Remove the email field from the User model',
    'Load the weights in PyTorch',
    'My laptop has a memory leak',
    'List OSI model layers',
    'List search engines',
    'Is the travel agent available tomorrow?',
    'What temperature is safe for my GPU?',
  ].map((message) => [message, 'question']),
  ['```\nstart ollama\n```', 'question'],
  [`Here is the log.\n${'start ollama\n'.repeat(MiB / 16)}\nPlease fix it.`, 'work'],
])('case %#', (message, intent) => {
  expect(readIntent(message).intent).toBe(intent);
});
