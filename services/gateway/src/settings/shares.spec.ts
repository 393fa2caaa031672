import { expect, test } from '@jest/globals';
import { configSchema } from '@orchestrator/proto';
import { sharesOf } from './shares.ts';

const variables = {
  OPENAI_API_KEY: 'openai-key',
  GOOGLE_API_KEY: 'google-key',
  VLLM_API_KEY: 'vllm-key',
  MINE: 'my-key',
};
const shares = (backend: object) =>
  sharesOf(configSchema.parse({ backends: { b: { type: 'openai', model: 'm', ...backend } } }), variables);
const resolved = (backend: object) => shares(backend).router.backends[0]!;

test.each([
  [{}, 'openai-key'],
  [{ baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai' }, 'google-key'],
  [{ baseUrl: 'https://api.openai.com.example.com/v1' }, undefined],
  [{ baseUrl: 'http://api.openai.com/v1' }, undefined],
  [{ baseUrl: 'http://127.0.0.1:1234' }, undefined],
  [{ baseUrl: 'https://example.com', apiKeyEnv: 'UNSET' }, undefined],
  [{ baseUrl: 'https://example.com', apiKeyEnv: 'MINE' }, 'my-key'],
  [{ apiKey: 'inline', apiKeyEnv: 'MINE' }, 'inline'],
  [{ type: 'vllm' }, 'vllm-key'],
  [{ type: 'vllm', baseUrl: 'https://example.com' }, undefined],
])('the backend %j gets the key %s', (backend, key) => {
  expect(resolved(backend).apiKey).toBe(key);
});

test.each([
  [{ type: 'llamacpp' }, true],
  [{ type: 'ollama', model: 'gpt-oss:120b-cloud' }, false],
  [{ type: 'vllm', baseUrl: 'http://box:8000' }, false],
  [{ baseUrl: 'http://localhost:1234' }, false],
  [{ baseUrl: 'http://box:1234', local: true }, true],
])('the backend %j is local: %s', (backend, local) => {
  expect(resolved(backend).local).toBe(local);
});

test('only the router is told a key', () => {
  const { router, ...others } = shares({ type: 'llamacpp', apiKeyEnv: 'MINE' });
  expect(JSON.stringify(router)).toContain('my-key');
  expect(JSON.stringify(others)).not.toContain('-key');
});

test('with no backends, the usual ports are tried, with no key', () => {
  const { backends } = sharesOf(configSchema.parse({}), variables).router;
  expect(backends.map(({ baseUrl, apiKey }) => [new URL(baseUrl).port, apiKey])).toEqual(
    ['11434', '8080', '1234', '8000'].map((port) => [port, undefined]),
  );
});
