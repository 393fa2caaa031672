import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { configJsonSchema } from '@orchestrator/proto';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { repository, Stack } from '../support/stack.ts';

const read = (...path: string[]) => readFileSync(join(repository, ...path), 'utf8');
const committed = read('docs', 'agents.config.schema.json');
const accepts = new Ajv({ strict: false, validateFormats: false }).compile(JSON.parse(committed) as object);

test('docs/agents.config.schema.json is current; `npm run -s cli -- config schema` prints the new one', () => {
  expect(committed).toBe(`${JSON.stringify(configJsonSchema(), null, 2)}\n`);
});

test('every setting has a description', () => {
  const undescribed: string[] = [];
  JSON.parse(committed, (key, value: Record<string, { description?: string }>) => {
    if (key === 'properties') undescribed.push(...Object.keys(value).filter((name) => !value[name]!.description));
    return value;
  });
  expect(undescribed).toEqual([]);
});

test("it accepts the example, the manual's examples, and the short forms", () => {
  const manual = ['configuration', 'teams', 'tools', 'late', 'local-models'].flatMap((page) =>
    [...read('docs', `${page}.md`).matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text!),
  );
  const short = ['', 'backends:', 'budget: { turns: "${N}" }', 'workflows: { w: { description: d, steps: [a] } }'];
  const texts = [read('agents.config.example.yaml'), ...manual, ...short];
  expect(texts.filter((text) => !accepts(parse(text)))).toEqual([]);
});

test.each(['backends: { b: { type: olama, model: m } }', 'backends: { b: { type: vllm } }', 'budget: { turns: many }'])(
  'it refuses %s',
  (text) => {
    expect(accepts(parse(text))).toBe(false);
  },
);

test('the example and the config that init writes point at it, and the command prints it', async () => {
  const stack = await Stack.prepare();
  await stack.run('init');
  for (const file of [join(repository, 'agents.config.example.yaml'), join(stack.home, 'agents.config.yaml')]) {
    const [, pointer = ''] = /^# yaml-language-server: \$schema=(.*)/.exec(readFileSync(file, 'utf8')) ?? [];
    expect(readFileSync(new URL(pointer, `file://${file}`), 'utf8')).toBe(committed);
  }
  expect((await stack.run('config', 'schema')).output).toBe(committed);
  await stack.dispose();
});
