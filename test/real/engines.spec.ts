import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import OpenAI from 'openai';
import type { Browser } from 'playwright-core';
import { eventually } from '../support/eventually.ts';
import { png } from '../support/picture.ts';
import { scratchFolder, Stack } from '../support/stack.ts';
import { finishedReply, launchBrowser, openGui, say } from './support/browser.ts';
import { describeWith } from './support/describe-with.ts';
import { type Engine, startLlamaServer, startOllama } from './support/engines.ts';
import { recital, writeRecitingModel } from './support/reciting-model.ts';

const answer = recital.join('');
const key = 'llama-server-key-0123456789';

describeWith(['llama-server', 'ollama', 'chromium'], 'real engines', () => {
  const engines = {} as Record<'llamacpp' | 'endless' | 'ollama', Engine>;
  let folder: string;
  let browser: Browser;
  let discovering: Stack;
  let configured: Stack;
  let debating: Stack;

  beforeAll(async () => {
    folder = scratchFolder('engines');
    const [reciter, endless] = [join(folder, 'reciter.gguf'), join(folder, 'endless.gguf')];
    writeRecitingModel(reciter);
    writeRecitingModel(endless, { endless: true });
    engines.llamacpp = await startLlamaServer(reciter);
    engines.endless = await startLlamaServer(endless, { LLAMA_API_KEY: key });
    engines.ollama = await startOllama(folder, { endless, reciter });
    const at = ({ port }: Engine) => `http://127.0.0.1:${port}`;
    discovering = await Stack.start({
      env: { AGENT_ORCHESTRATOR_DISCOVERY: `llamacpp=${engines.llamacpp.port},ollama=${engines.ollama.port}` },
    });
    configured = await Stack.start({
      env: { LLAMA_KEY: key },
      backends: {
        llamacpp: { type: 'llamacpp', baseUrl: at(engines.endless), model: 'endless', apiKeyEnv: 'LLAMA_KEY' },
        ollama: { type: 'ollama', baseUrl: at(engines.ollama), model: 'endless' },
        messages: { type: 'anthropic', baseUrl: at(engines.llamacpp), model: 'reciter' },
        keyless: { type: 'llamacpp', baseUrl: at(engines.endless), model: 'endless' },
        roomy: { type: 'ollama', baseUrl: at(engines.ollama), model: 'reciter', contextTokens: 8192 },
        brief: { type: 'ollama', baseUrl: at(engines.ollama), model: 'reciter', maxTokens: 2 },
      },
    });
    debating = await Stack.start({
      backends: {
        ollama: { type: 'ollama', baseUrl: at(engines.ollama), model: 'reciter' },
        llamacpp: { type: 'llamacpp', baseUrl: at(engines.llamacpp), model: 'reciter' },
      },
    });
    browser = await launchBrowser();
  }, 120_000);

  afterAll(async () => {
    await Promise.all([browser.close(), discovering.dispose(), configured.dispose(), debating.dispose()]);
    await Promise.all(Object.values(engines).map(({ program }) => program.end()));
    rmSync(folder, { recursive: true, force: true });
  });

  test('llama-server says that it reads a long prompt, and how much of its context that takes', async () => {
    const stream = await discovering.follow();
    const { messages } = await discovering.call('chat_send', { message: 'long '.repeat(300), pin: 'llamacpp' });
    expect(JSON.stringify(stream.events)).toContain('"thinkingPhase":"reading"');
    expect(messages[1]).toMatchObject({
      contextTokens: 4096,
      contextUsed: messages[1]!.promptTokens! + messages[1]!.completionTokens!,
    });
  });

  describe.each([
    ['llamacpp', 'reciter'],
    ['ollama', 'reciter:latest'],
  ] as const)('%s', (pin, model) => {
    test('refuses an image that its model cannot see', async () => {
      const attachments = [{ name: 'a.png', data: png().toString('base64') }];
      const { messages } = await discovering.call('chat_send', { message: 'What is it?', pin, attachments });
      expect(messages[1]).toMatchObject({ status: 'error', error: expect.stringContaining('cannot be sent images') });
    });

    test('is found with no config, and streams to the official MCP client', async () => {
      const guest = await discovering.mcp();
      expect(await guest.call(`${pin}_status`, {})).toMatchObject({
        ready: true,
        models: expect.arrayContaining([model]),
      });
      expect((await guest.call('list_agents', {})).backends).toContainEqual(
        expect.objectContaining({ id: pin, local: true }),
      );
      const pieces: string[] = [];
      const { messages } = await guest.call('chat_send', { message: 'Hello', pin, model }, (piece) =>
        pieces.push(piece),
      );
      expect(messages.at(-1)).toMatchObject({
        content: answer,
        finishReason: 'complete',
        promptTokens: expect.any(Number),
      });
      expect(pieces.join('')).toBe(answer);
      expect(pieces.length).toBeGreaterThan(1);
    });

    test('answers in Chromium', async () => {
      const page = await openGui(browser, discovering);
      await page.getByRole('button', { name: /^Backend/ }).click();
      await page.getByRole('menuitemradio', { name: `${model} ${pin}` }).click();
      await say(page, 'Hello');
      expect(await finishedReply(page)).toBe(answer);
      await page.getByRole('article', { name: model }).getByText(pin).waitFor();
    });

    test('is freed by a stop', async () => {
      // Each engine takes one request at a time, so the second gets text only if the first was really cancelled.
      for (let round = 0; round < 2; round++) {
        const { id, lastRunId } = await configured.call('chat_send', { message: 'Go on', pin, wait: false });
        await eventually(
          async () =>
            expect((await configured.call('chat_get', { thread_id: id })).messages[1]?.content).toContain(answer),
          10_000,
        );
        expect((await configured.call('cancel_run', { run_id: lastRunId })).status).toBe('cancelled');
      }
    });

    test('is sent as much of a long thread as fits, and the reply says what was left out', async () => {
      // One character is one token, and the context is 4,096.
      const message = 'x'.repeat(1500);
      let thread = await discovering.call('chat_send', { message, pin, model });
      for (let turn = 2; turn <= 4; turn++)
        thread = await discovering.call('chat_send', { message, thread_id: thread.id });
      const replies = thread.messages.filter(({ role }) => role === 'assistant');
      expect(replies.map(({ content, omittedTurns }) => [content, omittedTurns])).toEqual(
        [undefined, undefined, 1, 2].map((omitted) => [answer, omitted]),
      );

      const page = await openGui(browser, discovering);
      await page.goto(`${discovering.origin}/#/chat/${thread.id}`);
      await page.getByText('Did not see the first 2 turns').waitFor();
    });

    test('refuses a prompt that does not fit, and cuts nothing', async () => {
      const { messages } = await discovering.call('chat_send', { message: 'x'.repeat(6000), pin, model });
      expect(messages.at(-1)).toMatchObject({ status: 'error', error: expect.stringContaining('too long') });
    });
  });

  test('contextTokens and maxTokens reach Ollama', async () => {
    const long = await configured.call('chat_send', { message: 'x'.repeat(6000), pin: 'roomy' });
    expect(long.messages[1]?.promptTokens).toBeGreaterThan(6000);
    const short = await configured.call('chat_send', { message: 'Hello', pin: 'brief' });
    expect(short.messages[1]).toMatchObject({ content: 'Local models', finishReason: 'length' });
  });

  test("the anthropic adapter reads llama-server's Messages API", async () => {
    const { messages } = await configured.call('chat_send', { message: 'Hello', pin: 'messages' });
    expect(messages[1]).toMatchObject({ content: answer, finishReason: 'complete', promptTokens: expect.any(Number) });
  });

  test('a debate between the two is read in Chromium', async () => {
    const page = await openGui(browser, debating);
    // The page first sees the thread when the debate is over, as it does with quick models.
    await page.route('**/api/chat', async (route) => {
      const response = await route.fetch();
      await debating.settled(((await response.json()) as { id: string }).id);
      await route.fulfill({ response });
    });
    await say(page, 'Where do models answer?');
    const final = page.getByRole('article').filter({ hasText: 'Final answer' });
    await final.waitFor();
    const drafts = page.getByRole('group', { name: 'Drafts' }).getByRole('article');
    expect(await drafts.locator('.badge').allInnerTexts()).toEqual(['ollama', 'llamacpp']);
    const [left, right] = await Promise.all((await drafts.all()).map((draft) => draft.boundingBox()));
    expect(right?.y).toBe(left?.y);
    expect(await final.locator('.markdown').innerText()).toMatch(/^Local models/);
    await page.getByText('2 local servers are running').waitFor();
    expect((await new AxeBuilder({ page }).analyze()).violations.filter(({ impact }) => impact === 'serious')).toEqual(
      [],
    );

    await page.reload();
    await page.getByRole('button', { name: 'Drafts', expanded: false }).waitFor();
  });

  test.each(['llamacpp/reciter', 'ollama/reciter:latest'])(
    '%s takes a conversation with tool results from the openai client',
    async (model) => {
      const client = new OpenAI({ baseURL: `${discovering.origin}/v1`, apiKey: discovering.token });
      const stream = client.chat.completions.stream({
        model,
        temperature: 0,
        stream_options: { include_usage: true },
        messages: [
          { role: 'developer', content: 'Be brief.' },
          { role: 'user', content: 'Look' },
          {
            role: 'assistant',
            tool_calls: [{ id: 'a', type: 'function', function: { name: 'look', arguments: '{"at":1}' } }],
          },
          { role: 'tool', tool_call_id: 'a', content: 'Nothing' },
        ],
      });
      expect(await stream.finalChatCompletion()).toMatchObject({
        choices: [{ message: { content: answer } }],
        usage: { completion_tokens: 8 },
      });
    },
  );

  test('a template that wants strict turns and no system role is given them', async () => {
    const template = join(folder, 'strict.jinja');
    const refusal =
      "{% if (m.role == 'user') != (loop.index0 % 2 == 0) %}{{ raise_exception('Conversation roles must alternate') }}{% endif %}";
    writeFileSync(template, `{% for m in messages %}${refusal}{{ m.content }}{% endfor %}>`);
    const strict = await startLlamaServer(join(folder, 'reciter.gguf'), { LLAMA_ARG_CHAT_TEMPLATE_FILE: template });
    const stack = await Stack.start({
      backends: { strict: { type: 'llamacpp', baseUrl: `http://127.0.0.1:${strict.port}`, model: 'reciter' } },
    });
    try {
      const messages = (['system', 'user', 'user'] as const).map((role) => ({ role, content: 'Hi' }));
      const ask = (baseURL: string) =>
        new OpenAI({ baseURL, apiKey: stack.token, maxRetries: 0 }).chat.completions.create({
          model: 'strict',
          messages,
        });
      await expect(ask(`http://127.0.0.1:${strict.port}/v1`)).rejects.toThrow('must alternate');
      expect((await ask(`${stack.origin}/v1`)).choices[0]?.message.content).toBe(answer);
    } finally {
      await Promise.all([stack.dispose(), strict.program.end()]);
    }
  });

  test('a llama-server that wants a key says so', async () => {
    const { messages } = await configured.call('chat_send', { message: 'Hello', pin: 'keyless' });
    expect(messages.at(-1)?.error).toBe('keyless wants a key (HTTP 401).');
  });

  test('an engine that dies mid-answer leaves an error, not a short answer', async () => {
    const { id } = await configured.call('chat_send', { message: 'Go on', pin: 'llamacpp', wait: false });
    await eventually(async () =>
      expect((await configured.call('chat_get', { thread_id: id })).messages[1]?.status).toBe('streaming'),
    );
    await engines.endless.program.end();
    expect((await configured.settled(id)).messages[1]).toMatchObject({
      status: 'error',
      content: expect.stringContaining('Local'),
    });
  });
});
