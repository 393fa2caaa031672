import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { limits } from '@orchestrator/proto';
import { callTools, wholeFiles } from '../support/files.ts';
import { useProject } from '../support/project.ts';
import { oneBackend } from '../support/one-backend.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';

const world = useScriptedStack((model) => {
  const { box } = oneBackend(model).backends!;
  const others = {
    plain: { ...box, tools: false },
    picky: { ...box },
    llama: { ...box, type: 'ollama' },
    claude: { type: 'anthropic', baseUrl: model.baseUrl, model: 'scripted' },
  };
  return { backends: { box: box!, ...others } };
});
const numbered = Array.from({ length: 500 }, (_, line) => `line ${line + 1}\n`).join('');
const project = useProject(world, { 'src/a.ts': 'const needle = 1;\n', 'long.txt': numbered });
const send = (pin: string, message = 'Go on') => world.stack.call('chat_send', { message, pin, cwd: project.root });

test.each(['box', 'llama', 'claude'])('%s edits with tools', async (pin) => {
  world.model.willReply(callTools(['edit_file', { path: 'src/a.ts', old_text: '1', new_text: '2' }]), {
    text: ['Done.'],
  });
  const { pendingApproval, messages } = await send(pin);
  expect(messages[1]).toMatchObject({
    content: 'Done.',
    activity: [{ tool: 'edit_file', subject: 'src/a.ts', status: 'done' }],
  });
  await project.approve(pendingApproval!.id);
  expect(project.read('src/a.ts')).toBe('const needle = 2;\n');
});

test('later reads, listings and searches see the draft', async () => {
  await project.ask(
    callTools(
      ['write_file', { path: 'b.ts', content: 'needle\n' }],
      ['move_file', { path: 'src/a.ts', to: 'lib/a.ts' }],
    ),
    callTools(
      ['list_files', { glob: '*.ts' }],
      ['search_files', { pattern: 'NEEDLE', ignore_case: true }],
      ['read_file', { path: 'b.ts' }],
      ['read_file', { path: 'src/a.ts' }],
    ),
  );
  expect(project.results().slice(2)).toEqual([
    'b.ts\nlib/a.ts',
    'b.ts:1: needle\nlib/a.ts:1: const needle = 1;',
    'needle\n',
    expect.stringContaining('There is no file src/a.ts'),
  ]);
});

test('secret, ignored and version-control files stay out of sight', async () => {
  const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const secrets = {
    '.env': 'needle=hush',
    'deploy/.ENV.local': 'needle=hush',
    id_rsa: 'needle hush',
    'notes.txt': `needle hush\n${key as string}`,
    '.git/config': 'needle hush',
    'key.py': `needle hush ${String(key)
      .trim()
      .split('\n')
      .map((line) => JSON.stringify(`${line}\r\n`))
      .join(' +\n')}`,
    'wide.txt': Buffer.from(`\uFEFFneedle hush\n${String(key)}`, 'utf16le'),
  };
  project.write({ ...secrets, '.gitignore': 'out/\n', 'out/built.js': 'needle', '.env.example': 'needle=' });
  symlinkSync('.env', project.path('innocent.txt'));
  const reads = [...Object.keys(secrets), 'innocent.txt'].flatMap((path): [string, object][] => [
    ['read_file', { path }],
    ['search_files', { pattern: 'needle', path }],
    ['move_file', { path, to: 'open.txt' }],
    ['edit_file', { path, old_text: 'needle', new_text: 'x' }],
  ]);
  const thread = await project.ask(
    callTools(['search_files', { pattern: 'needle' }], ['list_files', { glob: '*.js' }], ...reads),
  );
  expect(project.results().slice(0, 2)).toEqual([
    '.env.example:1: needle=\nsrc/a.ts:1: const needle = 1;',
    'There are no files.',
  ]);
  expect(JSON.stringify(world.model.chats.map(({ body }) => body))).not.toContain('hush');
  expect(thread.approvalRequired).toBe(false);
});

test('each mistake comes back as an error that says how to mend it', async () => {
  project.write({ 'logo.png': Buffer.of(0x89, 0, 1), 'huge.log': Buffer.alloc(limits.editedFileBytes + 1, 'x') });
  const { approvalRequired } = await project.ask(
    callTools(
      ['edit_file', { path: 'long.txt', old_text: 'line 50', new_text: '' }],
      ['edit_file', { path: 'long.txt', old_text: 'line 7\nline eight', new_text: '' }],
      ['read_file', { path: 'long.txt', lines: 2 }],
      ['write_file', { path: 'long.txt', content: 'line 1\n' }],
      ['write_file', { path: 'src/a.ts', content: 'const a = 1;\n// ... rest unchanged\n' }],
      ['read_file', { path: 'logo.png' }],
      ['read_file', { path: 'huge.log' }],
      ['search_files', { pattern: '(' }],
      ['read_file', {}],
      ['format_disk', {}],
    ),
  );
  const expected = [
    /more than once \(lines 50, 500\)/,
    /From line 7 the file reads:\nline 7\nline 8/,
    /^\[Lines 1 to 2 of 500\]/,
    /read only part/,
    /rest unchanged" would replace/,
    /not a text file/,
    /limit of 8 MiB/,
    /unclosed group/,
    /path: is missing/,
    /There is no tool format_disk/,
  ];
  expect(project.results()).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(approvalRequired).toBe(false);
});

test('code that only looks like an omission is written, and a glob finds dotfiles', async () => {
  await project.ask(
    callTools(
      ['write_file', { path: 'src/a.ts', content: '...previous,\n{...rest}\n## REST\n' }],
      ['write_file', { path: '.b.ts', content: '' }],
      ['list_files', { glob: '*.ts' }],
    ),
  );
  expect(project.results()).toEqual(['Done, in the draft.', 'Done, in the draft.', '.b.ts\nsrc/a.ts']);
});

test('a model that repeats itself is stopped, and its work so far is offered', async () => {
  const again = callTools(['write_file', { path: 'b.ts', content: 'b' }]);
  const { messages, pendingApproval } = await project.ask(again, again, again, again);
  expect([messages[1]?.note, world.model.chats.length, pendingApproval?.files]).toEqual([
    expect.stringContaining('same call'),
    3,
    ['b.ts'],
  ]);
});

describe('a model without tools', () => {
  test('is shown the file that the message names, and one hunk leaves the other lines', async () => {
    world.model.willReply({
      text: [
        '```diff\n--- a/long.txt\n+++ b/long.txt\n@@ -7,9 +7,9 @@\n line 249\n-line 250\n+the middle\n line 251\n```',
      ],
    });
    const { pendingApproval } = await send('plain', 'Change long.txt.');
    expect(world.model.chats[0]?.body).not.toHaveProperty('tools');
    expect(world.model.chats[0]?.body.messages.at(-1)?.content).toContain('line 500');
    await project.approve(pendingApproval!.id);
    expect(project.read('long.txt')).toBe(numbered.replace('line 250\n', 'the middle\n'));
  });

  test('corrects a block that does not match, and a file keeps its encoding and endings', async () => {
    const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
    project.write({ 'win.ini': utf16('[a]\r\n  é=1\r\n') });
    const block = (search: string) => ({
      text: [`win.ini\n<<<<<<< SEARCH\n${search}\n=======\n[a]\n  é=2\n  b=3\n>>>>>>> REPLACE`],
    });
    world.model.willReply(block('[b]'), block('[a]\n  é=1'));
    await project.approve((await send('plain')).pendingApproval!.id);
    expect(world.model.chats[1]?.body.messages.at(-1)?.content).toContain(
      'win.ini: The text to replace is not in the file',
    );
    expect(readFileSync(project.path('win.ini')).toString('hex')).toBe(
      utf16('[a]\r\n  é=2\r\n  b=3\r\n').toString('hex'),
    );
  });

  test("is found out from its server's refusal", async () => {
    world.model.willReply(
      { refuse: { status: 400, message: 'scripted does not support tools' } },
      wholeFiles({ 'b.ts': 'b' }),
    );
    expect((await send('picky')).pendingApproval?.files).toEqual(['b.ts']);
  });

  test('proposes nothing from its reasoning, or from a reply that was cut short', async () => {
    const { text } = wholeFiles({ 'b.ts': 'b' });
    world.model.willReply({ reasoning: text!, text: ['No.'] }, { text: text!, end: 'length' });
    expect([(await send('plain')).approvalRequired, (await send('plain')).approvalRequired]).toEqual([false, false]);
  });

  test('is told the limit of a change set', async () => {
    const tooMany = wholeFiles(
      Object.fromEntries(Array.from({ length: limits.filesPerChangeSet + 1 }, (_, n) => [`${n}.txt`, ''])),
    );
    world.model.willReply(tooMany, { text: ['I see.'] });
    expect((await send('plain')).approvalRequired).toBe(false);
    expect(world.model.chats[1]?.body.messages.at(-1)?.content).toContain('at most 2000 files');
  });
});
