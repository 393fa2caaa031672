import { existsSync, globSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { create, entries, WriteEntry } from 'tar';
import { contentsOf, writeFiles } from '../support/files.ts';
import { useProject } from '../support/project.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { Stack } from '../support/stack.ts';

const world = useScriptedStack();
const project = useProject(world);
const weights = 'models/gguf/acme--tiny/tiny.gguf';
let other: Stack;
beforeAll(async () => void (other = await Stack.prepare()));
afterAll(() => other.dispose());

async function backUp(name: string, ...options: string[]) {
  const file = join(world.stack.home, name);
  expect(await world.stack.run('backup', file, ...options)).toMatchObject({ code: 0 });
  return file;
}

async function filesOf(archive: string) {
  const files: Record<string, string> = {};
  for await (const entry of entries(readFileSync(archive), { maxDecompressionRatio: Infinity }))
    files[entry.path] = Buffer.from(await entry.bytes()).toString('latin1');
  return files;
}

test('a backup of a busy stack restores into an empty folder, where Approve and Undo still work', async () => {
  const { stack } = world;
  const applied = await project.propose(['write_file', { path: 'a.txt', content: 'a' }]);
  await project.approve(applied);
  const waiting = await project.propose(['write_file', { path: 'b.txt', content: 'b' }]);
  writeFiles(stack.stateDir, { 'secrets.env': 'XAI_API_KEY=k\n', 'logos/box.png': 'logo', [weights]: 'weights' });
  writeFiles(stack.home, { '.env': `A=1\r\nAGENT_ORCHESTRATOR_STATE_DIR=${stack.stateDir}\r\n` });
  const acknowledged = (await stack.call('chat_list', {})).map(({ id }) => id);

  let backedUp = false as boolean;
  const making = backUp('busy.tar.gz', '--weights').finally(() => (backedUp = true));
  while (!backedUp) await stack.call('chat_send', { message: 'Hello', cwd: '' });
  const archive = await making;
  expect(statSync(archive).mode & 0o777).toBe(0o600);

  expect(await other.run('restore', archive)).toMatchObject({ code: 0 });
  await other.launch();
  const read = (path: string) => readFileSync(join(other.stateDir, path), 'utf8');
  expect([other.token, ...['secrets.env', 'logos/box.png', weights, '../.env'].map(read)]).toEqual([
    stack.token,
    'XAI_API_KEY=k\n',
    'logo',
    'weights',
    'A=1\n',
  ]);
  expect((await other.call('chat_list', {})).map(({ id }) => id)).toEqual(expect.arrayContaining(acknowledged));
  expect((await other.call('list_agents', {})).backends).toMatchObject([{ id: 'box' }]);
  await other.call('decide_approval', { approval_id: waiting, decision: 'approve' });
  await other.call('undo_changes', { approval_id: applied });
  expect(contentsOf(project.root)).toEqual({ 'b.txt': 'b' });
});

test('a restore over a running stack refuses a bad archive by name, asks first, and keeps what was there', async () => {
  const archive = await backUp('plain.tar.gz');
  const files = await filesOf(archive);
  expect(Object.keys(files)).not.toContain(weights);
  const manifest = JSON.parse(files['backup.json']!) as { files: object[] };
  const changed = (changes: Record<string, string>) =>
    buffer(
      create(
        { gzip: true },
        Object.entries({ ...files, ...changes }).map(
          ([path, text]) => new WriteEntry({ path }, Buffer.from(text, 'latin1')),
        ),
      ),
    );
  const listing = (changes: object) => ({ 'backup.json': JSON.stringify({ ...manifest, ...changes }) });
  const escaping = 'models/../../escaped';
  const bad: [Buffer, string][] = [
    [readFileSync(archive).subarray(0, -2000), 'is damaged'],
    [await changed({ 'state/logos/box.png': 'LOGO' }), 'is damaged: state/logos/box.png does not match'],
    [await changed(listing({ version: '99.0.0' })), 'was made by a newer version (99.0.0)'],
    [await changed({ [escaping]: '' }), `holds "${escaping}"`],
    [await changed(listing({ files: [{ name: escaping, bytes: 0, sha256: '' }] })), `holds "${escaping}"`],
  ];
  await Promise.all(
    bad.map(async ([bytes, why], index) => {
      const file = join(other.home, `bad-${index}`);
      writeFileSync(file, bytes);
      expect(await other.run('restore', file, '--yes')).toEqual({
        code: 1,
        output: expect.stringContaining(`${file} ${why}`),
      });
    }),
  );
  expect(await other.run('restore', archive)).toEqual({ code: 1, output: expect.stringContaining('`--yes`') });
  expect(other.launcher.alive).toBe(true);

  // A file where a folder must go makes a late move fail.
  rmSync(join(other.stateDir, 'logos'), { recursive: true });
  writeFiles(other.stateDir, { logos: '', 'secrets.env': 'XAI_API_KEY=later\n' });
  expect(await other.run('restore', archive, '--yes')).toEqual({
    code: 1,
    output: expect.stringContaining('Nothing was restored'),
  });
  const left = ['secrets.env', 'services/router/router.db', 'restore.unfinished'];
  expect(left.map((path) => existsSync(join(other.stateDir, path)))).toEqual([true, true, false]);
  await other.launcher.exited;

  rmSync(join(other.stateDir, 'logos'));
  expect(await other.run('restore', archive, '--yes')).toMatchObject({ code: 0 });
  const secrets = globSync(join(other.stateDir, '**/secrets.env')).sort();
  expect(secrets.map((file) => readFileSync(file, 'utf8'))).toEqual(['XAI_API_KEY=later\n', 'XAI_API_KEY=k\n']);
  expect(globSync(join(other.stateDir, '.restore-*'))).toEqual([]);
});
