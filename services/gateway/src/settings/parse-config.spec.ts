import { expect, test } from '@jest/globals';
import { parseConfig } from './parse-config.ts';

const parse = (text: string, variables = {}) => parseConfig('a.yaml', text, variables);
const backend = (...lines: string[]) => `backends:\n  b:\n${lines.map((line) => `    ${line}\n`).join('')}`;
const clean = backend('type: openai', 'baseUrl: http://box:1/v1', 'model: m', 'probe: false');

test.each([
  ['CRLF', clean.replaceAll('\n', '\r\n')],
  ['stray spaces', clean.replaceAll('\n', '  \n').replace('model: m', 'model : " m "')],
  [
    'other letter case',
    clean
      .replace('backends', 'Backends')
      .replace('baseUrl', 'baseURL')
      .replace('openai', 'OpenAI')
      .replace('false', 'False'),
  ],
  ['snake case', clean.replace('baseUrl', 'base_url')],
  ['keys with no value', `${clean}    nickname:\nspecialists:\n`],
  [
    'anchors',
    `x-base: &base { type: openai, probe: false }\n${backend('<<: *base', 'baseUrl: http://box:1/v1', 'model: m')}`,
  ],
])('a file with %s reads like a clean one', (_, text) => {
  expect(parse(text)).toEqual({ config: parse(clean).config, errors: [], warnings: [] });
  expect(parse(text).config?.backends.b).toEqual({
    type: 'openai',
    baseUrl: 'http://box:1/v1',
    model: 'm',
    probe: false,
  });
});

test('every kind of backend, specialist and workflow in the schema loads', () => {
  const { config, errors, warnings } = parse(`
defaults: { wait: true, model: composer }
workspace: { cwd: "\${WORKSPACE_CWD}" }
mcp: { listen_host: 127.0.0.1 }
backends:
  editor: { type: cursor, runtime: cloud }
  claude: { type: anthropic, model: c, maxTokens: 8192 }
  late: { type: lateinfer, model: q, probeTimeoutMs: 500 }
  hook: { type: http, url: "http://box/run?x=1", method: put, headers: { X-Team: a }, timeoutMs: 9 }
specialists:
  planner: { description: Plans, backend: claude, fallback: reviewer, mode: plan, system: Be brief }
workflows:
  both: { description: Both, mode: parallel, steps: [{ specialist: planner, backend: late }] }
`);
  expect([errors, warnings]).toEqual([[], []]);
  expect(Object.keys(config!.backends)).toEqual(['editor', 'claude', 'late', 'hook']);
});

test('a variable is expanded as text, never as YAML', () => {
  const { config } = parse(backend('type: vllm', 'model: ${A}-${UNSET}', 'maxTokens: ${N}'), {
    A: 'x: [$& ${N}',
    N: '12',
  });
  expect(config?.backends.b).toEqual({ type: 'vllm', model: 'x: [$& ${N}-', maxTokens: 12 });
});

test.each([
  [backend('type: openai'), 'a.yaml:2: backends.b.model is missing'],
  [backend('model: m', 'type: olama'), 'a.yaml:4: backends.b.type must be one of openai, vllm,'],
  [backend('type: openai', 'model: 3.10'), 'a.yaml:4: backends.b.model must be text (put it in quotes)'],
  [
    backend('type: openai', 'model: m', 'base_url: ${URL}'),
    'a.yaml:5: backends.b.baseUrl must be an http:// or https:// address (${URL} is not set)',
  ],
  [
    backend('type: openai', 'model: m', 'api_base: http://box'),
    'a.yaml:5: backends.b.api_base is not a known key; the address goes in baseUrl',
  ],
  [
    backend('type: ollama', 'model: m', 'baseUrl: http://box:11434'),
    'a.yaml:5: backends.b.baseUrl must be on 127.0.0.1',
  ],
  [backend('type: openai', 'model: m', 'Model: n'), 'a.yaml:4: backends.b.model is given twice'],
  [
    'workflows:\n  w:\n    description: d\n    steps:\n      - specialist: s\n      - backend: b\n',
    'a.yaml:6: workflows.w.steps.1 needs a specialist or a gate',
  ],
  ['backends:\n\tb: 1\n', 'a.yaml:2: not valid YAML: Tabs'],
  ['just words', 'a.yaml:1: the file must be a block of indented keys'],
  ['a: &a [*a]', 'a.yaml: an alias'],
])('an error names file, line and key: %#', (text, error) => {
  expect(parse(text)).toEqual({ errors: [expect.stringContaining(error)], warnings: [] });
});

test.each([
  'apiKeyEnv: gsk_SECRET',
  'baseUrl: http://me:SECRET@box',
  'baseUrl: http://box?key=SECRET',
  'apiKey: "SECRET',
  'apiKey: |SECRET',
])('the error for `%s` does not repeat the key', (line) => {
  const { errors } = parse(backend('type: openai', 'model: m', line));
  expect(errors).toHaveLength(1);
  expect(errors[0]).not.toContain('SECRET');
});

test('an unknown key is ignored, with a warning', () => {
  expect(parse(`${clean}    colour: red\n`)).toMatchObject({
    errors: [],
    warnings: ['a.yaml:7: backends.b.colour is not a known key, and is ignored'],
  });
});
