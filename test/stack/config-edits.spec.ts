import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { Program } from '../support/program.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { repository } from '../support/stack.ts';

const world = useScriptedStack(() => ({ env: { TEAM: 'blue', BOX_KEY: 'from-the-environment' } }));
const onDisk = () => readFileSync(join(world.stack.home, 'agents.config.yaml'), 'utf8');
const box = (more = '') =>
  `backends:\n  box:\n    type: llamacpp\n    baseUrl: ${world.model.baseUrl}\n    model: m\n${more}`;

async function startFrom(text: string) {
  world.stack.writeConfig(text);
  await world.stack.call('reload_env', {});
  return world.stack.call('get_config', {});
}

describe('the config as text', () => {
  test('errors and warnings come with their line, and an error stops the save', async () => {
    const { revision } = await startFrom(box());
    const check = async (text: string) => (await world.stack.call('check_config', { text })).findings;
    expect(await check(box('    colour: red\n'))).toEqual([
      { severity: 'warning', line: 6, message: 'backends.box.colour is not a known key, and is ignored' },
    ]);
    const text = box('    maxTokens: many\n');
    expect(await check(text)).toMatchObject([{ severity: 'error', line: 6 }]);
    await expect(world.stack.call('save_config', { text, revision })).rejects.toThrow('Line 6: backends.box.maxTokens');
    expect(onDisk()).toBe(box());
  });

  test.each([
    '    apiKey: s3cret\n',
    '    api_key: "s3cret with spaces"\n',
    '    apiKey: >-\n      s3cret\n',
    '    # apiKey: s3cret-of-last-year\n',
    '    nickname: sk-s3cret0123456789abcdefghij\n',
    '    x-key: &k s3cret\n    apiKey: *k\n',
    'toolServers:\n  t: { command: t, args: [--api-key, s3cret-argument], env: { A_TOKEN: s3cret } }\n',
  ])('%j is refused when new; when it is there already it is hidden, and survives a save', async (lines) => {
    const { stack } = world;
    const { revision } = await startFrom(box());
    await expect(stack.call('save_config', { text: box(lines), revision })).rejects.toThrow('looks like a live key');
    const file = await startFrom(box(lines).replaceAll('\n', '\r\n'));
    const saved = await stack.call('save_config', { ...file, text: `# New\n${file.text}` });
    expect(JSON.stringify([file, saved])).not.toContain('s3cret');
    expect(onDisk()).toBe(`# New\n${box(lines)}`.replaceAll('\n', '\r\n'));
  });

  test('a key is hidden in a file that is not valid YAML too', async () => {
    expect((await startFrom(`a: [\n${box('    apiKey: "s3cret-unclosed\n')}`)).text).not.toContain('s3cret');
  });

  test('names of variables, stand-ins and prose are no keys', async () => {
    const text = box(
      '    apiKey: not-needed\n    maxTokens: 12345678\n' +
        'toolServers:\n  t: { command: t, env: { A_TOKEN: "${BOX_KEY}" } }\n' +
        'specialists:\n  s:\n    system: "Never print a password: whatever the reason."\n',
    );
    expect((await startFrom(text)).text).toBe(text);
    expect(await world.stack.call('check_config', { text })).toEqual({ findings: [], keyMoves: [] });
  });

  test('a hidden key cannot be moved to where it would be shown', async () => {
    const file = await startFrom(box('    apiKey: s3cret\n'));
    const text = file.text.replace('apiKey', 'nickname');
    await expect(world.stack.call('save_config', { ...file, text })).rejects.toThrow('would be shown');
  });

  test.each(['    apiKey: s3cret\n', '    apiKeyEnv: BOX_KEY\n'])(
    '%j goes to a new host only by consent',
    async (key) => {
      const { stack } = world;
      const file = await startFrom(box(key));
      const text = file.text.replace(world.model.baseUrl, `${stack.origin}/no-model`);
      await expect(stack.call('save_config', { ...file, text })).rejects.toThrow(`to ${stack.origin}`);
      const { keyMoves } = await stack.call('check_config', { text });
      await stack.call('save_config', { ...file, text, key_moves: keyMoves });
      expect(onDisk()).toContain('no-model');
    },
  );

  test('a change on disk is never overwritten unseen', async () => {
    const file = await startFrom(box());
    world.stack.writeConfig(box('# Theirs\n'));
    await expect(world.stack.call('save_config', file)).rejects.toThrow('changed on disk');
    expect(onDisk()).toBe(box('# Theirs\n'));
  });
});

describe('specialists and workflows', () => {
  const mine = `specialists:
  # Ours
  dba:
    description:   Schemas   # and queries
    system: >
      You are on the \${TEAM}
      team.
    tools: memory


workflows:
  release:
    description: Out it goes
    steps:
    # first the schema
    - dba
    - {id: ok, gate: approve} # by Ann
`;

  test('an edit keeps comments, layout and variables', async () => {
    const { stack } = world;
    await startFrom(box(mine));
    const { specialists, workflows } = await stack.call('list_definitions', {});
    expect(specialists[0]).toMatchObject({ origin: 'own', settings: { system: 'You are on the ${TEAM} team.' } });
    await stack.call('save_specialist', { id: 'dba', settings: { tools: ['memory'], mode: 'plan' } });
    const { settings } = workflows[0]!;
    const steps = [{ specialist: 'planner' }, ...settings.steps];
    await stack.call('save_workflow', { id: 'release', settings: { ...settings, steps } });
    expect(onDisk()).toBe(
      box(mine)
        .replace('memory\n', 'memory\n    mode: plan\n')
        .replace('steps:\n', 'steps:\n    - specialist: planner\n'),
    );
  });

  test('a built-in one takes a change, works with it, and can be reset but not removed', async () => {
    const { stack, model } = world;
    await startFrom(box());
    const { specialists } = await stack.call('save_specialist', { id: 'planner', settings: { system: 'Rhyme.' } });
    expect(specialists[0]).toMatchObject({ id: 'planner', origin: 'changed', settings: { mode: 'plan' } });
    await stack.call('dispatch', { specialist: 'planner', task: 'Hi' });
    expect(model.chats[0]?.body.messages[0]?.content).toContain('Rhyme.');
    await stack.call('remove_specialist', { id: 'planner' });
    await expect(stack.call('remove_specialist', { id: 'planner' })).rejects.toThrow('is built in');
  });

  test('what would break a workflow is refused', async () => {
    const { stack } = world;
    await startFrom(box(mine));
    const save = (...steps: object[]) =>
      stack.call('save_workflow', { id: 'w', settings: { description: 'd', steps } });
    await expect(save({ specialist: 'nobody' })).rejects.toThrow('there is no specialist "nobody"');
    await expect(save({ specialist: 'dba', needs: ['dba'] })).rejects.toThrow('need one another');
    await expect(stack.call('remove_specialist', { id: 'dba' })).rejects.toThrow('used by the workflow release');
    await expect(stack.call('save_specialist', { id: 'DBA', create: true, settings: {} })).rejects.toThrow('already');
    expect(onDisk()).toBe(box(mine));
  });
});

test('the command line adds, changes, tests and removes a backend, and checks and saves the config', async () => {
  const { stack, model } = world;
  await startFrom('');
  const add = ['backends', 'add', 'custom', '--base-url', model.baseUrl, '--key-stdin'];
  const adding = new Program(process.execPath, [join(repository, 'dist', 'cli.js'), ...add], {
    env: stack.env,
    stdio: 'pipe',
  });
  adding.stdin.end('a-key-from-a-pipe-0123\n');
  expect([await adding.exited, adding.output]).toEqual([0, 'custom  ready  cloud  scripted  ••••0123\n']);
  expect((await stack.run('backends', 'set', 'custom', '--base-url', stack.origin)).output).toContain(
    'That would send',
  );
  expect((await stack.run('backends', 'test', 'custom')).output).toMatch(/^custom answered in/);
  expect((await stack.run('backends', 'remove', 'custom')).code).toBe(0);

  const copy = join(stack.home, 'copy.yaml');
  writeFileSync(copy, box('    probe: maybe\n'));
  expect(await stack.run('config', 'check', copy)).toEqual({
    code: 1,
    output: expect.stringContaining('copy.yaml:6:'),
  });
  writeFileSync(copy, box());
  await stack.run('config', 'save', copy);
  expect((await stack.run('config')).output).toBe(box());
});

test('addresses, paths and placeholders are not taken for keys', async () => {
  const text = `# Get an API key: https://example.com/keys\n# GROQ_API_KEY=your-key-here\n# primary_key: customer_id\n# SSH_KEY: /home/me/.ssh/id_ed25519\n${box()}`;
  expect((await world.stack.call('check_config', { text })).findings).toEqual([]);
});

test("a variable's value is not shown while the config has an error elsewhere", async () => {
  const specialists = 'specialists:\n  clerk: { description: "${BOX_KEY}" }\n';
  await startFrom(box() + specialists);
  await startFrom(box('    maxTokens: many\n') + specialists);
  expect(JSON.stringify(await world.stack.call('list_definitions', {}))).toContain('${BOX_KEY}');
});
