import { expect, test } from '@jest/globals';
import { defaultBaseUrls } from '@orchestrator/proto';
import { refuseForeignKey } from './foreign-key.ts';

test("a provider's key may go to that provider or to a proxy, and to no other provider", () => {
  const sendTo = (baseUrl: string) => () => refuseForeignKey('sk-ant-made-up', { baseUrl });
  expect(sendTo(defaultBaseUrls.openai)).toThrow('key for Anthropic, so it was not sent to OpenAI');
  expect(sendTo(defaultBaseUrls.anthropic)).not.toThrow();
  expect(sendTo('http://127.0.0.1:4000/v1')).not.toThrow();
});
