import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { Collector } from '../support/collector.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { Stack } from '../support/stack.ts';

interface Report {
  ok: boolean;
  findings: { check: string; level: string; message: string; nextStep?: string }[];
}

let model: ScriptedModel;
let stack: Stack;

beforeAll(async () => (model = await ScriptedModel.start()));
afterAll(() => model.stop());
afterEach(() => stack.dispose());

async function run(args: string[], env: Record<string, string> = {}) {
  const program = stack.cli(args, env);
  return { code: await program.exited, output: program.output };
}

async function doctor(env: Record<string, string> = {}) {
  const { code, output } = await run(['doctor', '--json'], env);
  const { ok, findings } = JSON.parse(output) as Report;
  const linesOf = (name: string) =>
    findings
      .filter(({ check }) => check === name)
      .map(({ level, message, nextStep }) => `${level}: ${message}${nextStep ? ` > ${nextStep}` : ''}`);
  return { code, ok, output, linesOf };
}

const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

test('init writes the servers that it finds, overwrites nothing, and leaves a config that a stack runs on', async () => {
  model.models = ['nomic-embed-text', 'scripted'];
  stack = await Stack.prepare();
  const [configFile, envFile] = [join(stack.home, 'agents.config.yaml'), join(stack.home, '.env')];
  const AGENT_ORCHESTRATOR_DISCOVERY = `ollama=${model.port},llamacpp=${model.port},vllm=${stack.port}`;
  const first = await run(['init'], { AGENT_ORCHESTRATOR_DISCOVERY });
  expect(first).toEqual({ code: 0, output: expect.stringMatching(/Found ollama .* with scripted[^]*`npm start`/) });
  const served = { baseUrl: model.baseUrl, model: 'scripted' };
  expect(parse(readFileSync(configFile, 'utf8'))).toEqual({
    // What does not call itself llama-server is not trusted with local content.
    backends: { ollama: { type: 'ollama', ...served }, llamacpp: { type: 'llamacpp', ...served, local: false } },
  });
  expect(readFileSync(envFile, 'utf8')).toContain('OPENAI_API_KEY=');
  expect(statSync(envFile).mode & 0o777).toBe(0o600);

  writeFileSync(envFile, 'HF_TOKEN=hf_kept\n');
  const [again] = await Promise.all([run(['init', '--json']), stack.launch()]);
  expect(JSON.parse(again.output)).toMatchObject({ config: { written: false }, env: { written: false }, servers: [] });
  expect(readFileSync(envFile, 'utf8')).toBe('HF_TOKEN=hf_kept\n');

  const project = join(stack.home, 'workspace', 'gone');
  mkdirSync(project, { recursive: true });
  await stack.call('add_allowed_dir', { path: project });
  rmSync(project, { recursive: true });
  const { code, ok, linesOf } = await doctor();
  expect({ code, ok }).toEqual({ code: 0, ok: true });
  expect(linesOf('services').filter((line) => line.endsWith('is up.'))).toHaveLength(5);
  expect(linesOf('backends')).toEqual(matching(/^ok: ollama is ready/, /^ok: llamacpp is ready/));
  expect(linesOf('folders')).toEqual(matching(/^warning: .*gone is granted, but .* > .*remove_allowed_dir/));
  expect(linesOf('hub-token')).toEqual(['ok: Set.']);
});

test('with no stack, doctor names each fault with its remedy, and no secret', async () => {
  const collector = await Collector.start();
  collector.answer = 403;
  stack = await Stack.prepare({ env: { AGENT_ORCHESTRATOR_GUI_PORT: String(model.port) } });
  stack.writeConfig(`backends:
  box: { type: llamacpp, baseUrl: "${model.baseUrl}", model: scripted, nickname: Boxy, apiKeyEnv: BOX_KEY }
  dead: { type: llamacpp, baseUrl: "http://127.0.0.1:${stack.port}/\${BOX_KEY}/v1", model: any }
  cloud: { type: openai, model: any, colour: blue }
specialists:
  coder: { description: d, backend: boxy, fallback: bxo }
workflows:
  ship: { description: d, steps: [{ specialist: coder }, { specialist: tester }] }
`);
  const [envFile, nats] = [join(stack.home, '.env'), join(stack.home, 'old-nats')];
  writeFileSync(envFile, 'BOX_KEY=hush-box-key\nHF_TOKEN=hush-token\nOTEL_EXPORTER_OTLP_HEADERS=key=hush-header');
  chmodSync(envFile, 0o644);
  writeFileSync(nats, '#!/bin/sh\necho nats-server: v2.8.4', { mode: 0o755 });
  const { code, ok, output, linesOf } = await doctor({
    AGENT_ORCHESTRATOR_NATS_SERVER: nats,
    OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.origin}/hush-path`,
  }).finally(() => collector.stop());

  expect({ code, ok }).toEqual({ code: 1, ok: false });
  expect(linesOf('nats-server')).toEqual(matching(/^problem: .*2\.8\.4.* > Install version 2\.9/));
  expect(linesOf('state')).toEqual(matching(/^ok: .*will be made/, /^warning: .*\.env.* > Run `chmod/));
  expect(linesOf('config')).toEqual(matching(/^warning: agents.config.yaml:4: backends.cloud.colour/));
  expect(linesOf('port')).toEqual(matching(/^problem: .*in use by another program.* > .*GUI_PORT/));
  expect(linesOf('services')).toEqual(matching(/^warning: The stack is not running.* > .*npm start/));
  expect(linesOf('backends')).toEqual(
    matching(/^ok: box/, /^problem: dead does not answer .* > Start its server/, /^problem: .* > Set OPENAI_API_KEY/),
  );
  expect(linesOf('names')).toEqual(matching(/^problem: .*coder names bxo/, /^problem: .*ship names tester/));
  expect(linesOf('traces')).toEqual(matching(/^problem: .*HTTP 403.* > .*OTLP_HEADERS/));
  expect(output).not.toContain('hush');
});

test('doctor reports settings that would stop any other command, in plain text when piped', async () => {
  stack = await Stack.prepare();
  stack.writeConfig('backends:\n  box:\n    type: lama\n');
  const [text, badPort] = await Promise.all([
    run(['doctor'], { OTEL_EXPORTER_OTLP_ENDPOINT: 'localhost:4318' }),
    doctor({ AGENT_ORCHESTRATOR_GUI_PORT: 'eighty' }),
  ]);
  expect(text.code).toBe(1);
  expect(text.output).toMatch(/^problem +config +agents.config.yaml:3: .*\n +Next: Correct that line/m);
  expect(text.output).toMatch(/^problem +traces +OTEL_EXPORTER_OTLP_ENDPOINT is not an http/m);
  expect(badPort.linesOf('settings')).toEqual(matching(/^problem: .*"eighty".* > Give a port/));
});

test("doctor asks Docker what it is, and reads Docker Desktop's switch", async () => {
  stack = await Stack.prepare();
  expect((await doctor()).linesOf('docker')).toEqual(matching(/^ok: It does not answer/));

  const info = { ServerVersion: '28.1.1', OperatingSystem: 'Docker Desktop', OSType: 'linux', KernelVersion: '6' };
  await using docker = createServer((_, response) => response.end(JSON.stringify(info)));
  await once(docker.listen(join(stack.home, 'docker.sock')), 'listening');
  const settings = join(stack.home, '.docker', 'desktop');
  mkdirSync(settings, { recursive: true });
  for (const [HostNetworkingEnabled, line] of [
    [false, /^warning: .*is off.* > .*Enable host networking/],
    [true, /^ok: Host networking is on/],
  ] as const) {
    writeFileSync(join(settings, 'settings-store.json'), JSON.stringify({ HostNetworkingEnabled }));
    expect((await doctor()).linesOf('docker').slice(0, 2)).toEqual(matching(/^ok: Version 28\.1\.1/, line));
  }
});
