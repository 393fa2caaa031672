import { expect, test } from '@jest/globals';
import { backendPresets } from '@orchestrator/proto';
import { pickModel } from './pick-model.ts';

test.each([
  ['openai', 'babbage-002 gpt-4 gpt-4o gpt-5 gpt-5.2 gpt-5.2-pro gpt-4.1', 'gpt-5.2'],
  ['anthropic', 'claude-opus-4-1 claude-sonnet-4-20250514 claude-sonnet-4-5-20250929', 'claude-sonnet-4-5-20250929'],
  ['gemini', 'aqa gemini-2.0-flash gemini-2.5-flash-image gemini-2.5-flash gemini-2.5-pro', 'gemini-2.5-flash'],
  ['grok', 'grok-2-image grok-3 grok-3-mini grok-4-0709', 'grok-4-0709'],
  ['groq', 'llama-guard-4 something-new', 'something-new'],
  ['ollama', 'qwen3:8b llama3.2', 'qwen3:8b'],
] as const)('%s: of %s it picks %s', (preset, offered, picked) => {
  expect(pickModel(offered.split(' '), backendPresets[preset].prefers)).toBe(picked);
});
