import { afterAll, beforeAll, beforeEach } from '@jest/globals';
import { stringify } from 'yaml';
import { eventually } from './eventually.ts';
import { ScriptedModel } from './scripted-model.ts';
import { Stack } from './stack.ts';

const names = ['one', 'two', 'three', 'cloud'] as const;
type Name = (typeof names)[number];

/** One stack for the tests of a file, with three local model servers and a remote one to seat as each test likes. */
export function useScriptedPanel() {
  let generation = 0;
  const world = {
    ...({} as Record<Name, ScriptedModel> & { stack: Stack }),

    /** Rewrites the config, which also ends every rest. A backend is named after its server; `cloud` is `sky`. */
    async configure(
      backends: Partial<Record<Name, object>>,
      rest: { workflows?: object } & Record<string, unknown> = {},
    ) {
      const mark = `config-${++generation}`;
      const entries = Object.entries(backends).map(([name, extra]) => [
        name === 'cloud' ? 'sky' : name,
        {
          type: name === 'cloud' ? 'openai' : 'llamacpp',
          baseUrl: world[name as Name].baseUrl,
          model: 'scripted',
          ...extra,
        },
      ]);
      const workflows = { [mark]: { description: mark, steps: [{ specialist: mark }] }, ...rest.workflows };
      world.stack.writeConfig(stringify({ backends: Object.fromEntries(entries) as object, ...rest, workflows }));
      await eventually(async () => {
        const { workflows: listed, config } = await world.stack.call('list_agents', {});
        if (listed[0]?.id !== mark) throw new Error(`The config is not in force: ${JSON.stringify(config)}`);
      });
    },

    /** The replies to one message of the owner's. */
    async ask(message: string, more: { pin?: string; thread_id?: string; model?: string } = {}) {
      const { messages, lastRunId, id } = await world.stack.call('chat_send', { message, ...more });
      const replies = messages.filter(({ runId, role }) => runId === lastRunId && role === 'assistant');
      return { id, replies, answer: replies.at(-1)!, speakers: replies.map(({ speaker }) => speaker) };
    },

    /** The one that `useProject` scripts. */
    get model(): ScriptedModel {
      return world.one;
    },

    calls: () => names.map((name) => world[name].chats.length),
  };
  beforeAll(async () => {
    for (const name of names) world[name] = await ScriptedModel.start();
    world.stack = await Stack.start();
  });
  beforeEach(() => {
    for (const name of names) world[name].reset();
  });
  afterAll(async () => {
    await world.stack.dispose();
    for (const name of names) await world[name].stop();
  });
  return world;
}

/** The last user message that a server was sent. */
export function lastPrompt(model: ScriptedModel) {
  return model.chats.at(-1)!.body.messages.at(-1)!.content;
}
