import { hash } from 'node:crypto';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { product } from '@orchestrator/proto';
import { createSync } from 'tar';
import { eventually } from '../support/eventually.ts';
import { writeFiles } from '../support/files.ts';
import { Program } from '../support/program.ts';
import { ScriptedHub } from '../support/scripted-hub.ts';
import { repository, Stack } from '../support/stack.ts';

const late = 'Unaware-Kerbin/late';
const installer = `Late-0.1.0-linux-${process.arch === 'x64' ? 'x86_64' : process.arch}.AppImage`;
const copyName = (version: string) => `${product.name}-${version}-linux-${process.arch}`;
// The other platforms' archives are zips.
const onLinux = process.platform === 'linux' ? describe : describe.skip;

let hub: ScriptedHub;
beforeAll(async () => void (hub = await ScriptedHub.start()));
afterAll(() => hub.stop());

onLinux('a checkout', () => {
  let stack: Stack;
  let unasked: number;
  const saved = (version: string) => join(stack.stateDir, 'models', '.updates', 'late', version, installer);
  const check = async (app: 'late' | 'orchestrator') => (await stack.call('check_updates', { app }))[0]!;
  beforeAll(async () => {
    // The mirror must hold even with a broken config. If it does not, the proxy keeps the request on this computer.
    stack = await Stack.start({ backends: { box: { type: 'none' } }, env: { ...hub.env, HTTPS_PROXY: hub.url } });
    unasked = hub.requests.length;
  });
  beforeEach(() => hub.reset());
  afterAll(() => stack.dispose());

  test('asks for nothing by itself, lets no client ask, and says which setting it lacks', async () => {
    const client = await stack.mcp((await stack.call('create_client_key', { name: 'app' })).key);
    await expect(client.call('check_updates', {})).rejects.toThrow(/owner/);
    expect((await check('orchestrator')).problem?.nextStep).toContain('AGENT_ORCHESTRATOR_UPDATE_REPO=owner/name');
    expect(unasked + hub.requests.length).toBe(0);
  });

  test('is given its command, and downloads nothing', async () => {
    hub.addRelease('acme/app', 'v9.0.0', { [`${copyName('9.0.0')}.tar.gz`]: 'unused' }, { notes: 'Faster.\r\nSafer.' });
    writeFiles(stack.home, { '.env': '\uFEFFAGENT_ORCHESTRATOR_UPDATE_REPO=https://github.com/acme/app.git\r\n' });
    const { code, output } = await stack.run('update', 'orchestrator', '--yes');
    expect(output).toContain(`Orchestrator: ${product.version}, the latest is 9.0.0\n  Faster.\n  Safer.`);
    expect(output).toContain('git pull --ff-only https://github.com/acme/app.git v9.0.0');
    const sha256 = hash('sha256', 'unused');
    await expect(stack.call('download_update', { app: 'orchestrator', sha256 })).rejects.toThrow(
      'not updated by a download',
    );
    expect([code, hub.bytesSent]).toEqual([0, 0]);
  });

  test("asks before it downloads Late's installer, and saves it so that it cannot run", async () => {
    hub.addRelease(late, 'v0.2.0', { [installer]: 'installer', 'Late-0.1.0-win-x64.exe': 'other' });
    expect(await stack.run('update', 'late')).toEqual({
      code: 1,
      output: expect.stringContaining(`Download ${installer} (1 MiB)?`),
    });
    expect(hub.bytesSent).toBe(0);
    expect(await stack.run('update', 'late', '--yes')).toEqual({
      code: 0,
      output: expect.stringContaining(saved('0.2.0')),
    });
    expect([readFileSync(saved('0.2.0'), 'utf8'), statSync(saved('0.2.0')).mode & 0o111]).toEqual(['installer', 0]);
  });

  test('checks by SHA256SUMS where GitHub gives no digest, and refuses with neither', async () => {
    const download = (content: string) =>
      stack.call('download_update', { app: 'late', sha256: hash('sha256', content) });
    hub.addRelease(late, 'v0.3.0', { [installer]: 'changed' }, { digests: false });
    await expect(download('changed')).rejects.toThrow(`${installer} has no published SHA-256`);

    const SHA256SUMS = `\uFEFF${hash('sha256', 'genuine')} *${installer}\r\n`;
    hub.addRelease(late, 'v0.3.0', { [installer]: 'changed', SHA256SUMS }, { digests: false });
    await expect(download('changed')).rejects.toThrow('not the one that was agreed to');
    const ends = (status: string) =>
      eventually(async () => expect((await stack.call('list_downloads', {}))[0]?.status).toBe(status));
    await download('genuine');
    await ends('error');
    expect(existsSync(saved('0.3.0'))).toBe(false);

    hub.addRelease(late, 'v0.3.0', { [installer]: 'genuine', SHA256SUMS }, { digests: false });
    await download('genuine');
    await ends('done');
    expect(readFileSync(saved('0.3.0'), 'utf8')).toBe('genuine');
  });

  test('offers only what is newer', async () => {
    writeFiles(stack.home, { '.env': 'LATE_CHECKOUT=late', 'late/apps/desktop/package.json': '{"version": "0.10.0"}' });
    hub.addRelease(late, 'v0.9.0', { [installer]: 'older' });
    expect(await check('late')).toEqual({ app: 'late', current: '0.10.0', latest: '0.9.0', notes: '' });
  });
});

onLinux('an archive', () => {
  let stack: Stack;
  let copy: string;
  const launch = (...args: string[]) =>
    new Program(join(copy, 'runtime/bin/node'), [join(copy, 'dist/cli.js'), ...args], { env: stack.env });
  const run = async (...args: string[]) => {
    const program = launch(...args);
    await program.exited;
    return program.output;
  };
  const writeCopy = (version: string, program: string) => {
    const folder = join(stack.home, copyName(version));
    writeFiles(folder, {
      'package.json': '{"type": "module"}',
      'dist/cli.js': program,
      'runtime/bin/node': `#!/bin/sh\nexec '${process.execPath}' "$@"\n`,
    });
    chmodSync(join(folder, 'runtime/bin/node'), 0o755);
    return folder;
  };
  const publish = (version: string, program: string, more: Record<string, string> = {}) => {
    writeFiles(writeCopy(version, program), more);
    const archive = Buffer.concat([...createSync({ cwd: stack.home, gzip: true }, [copyName(version)])]);
    hub.addRelease('acme/app', `v${version}`, { [`${copyName(version)}.tar.gz`]: archive });
  };
  beforeAll(async () => {
    stack = await Stack.prepare({ env: { ...hub.env, AGENT_ORCHESTRATOR_UPDATE_REPO: 'acme/app' } });
    symlinkSync(join(repository, 'node_modules'), join(stack.home, 'node_modules'));
    copy = writeCopy(product.version, '');
    cpSync(join(repository, 'dist'), join(copy, 'dist'), { recursive: true });
    writeFiles(copy, { 'runtime/bin/ollama/bin/ollama': 'old', 'runtime/bin/llamacpp/b1/llama-server': 'old' });
  });
  afterAll(() => stack.dispose());

  test('discards a version that does not run', async () => {
    publish('98.0.0', 'process.exit(1)');
    expect(await run('update', 'orchestrator', '--yes')).toContain('98.0.0 does not run on this computer');
    expect(readdirSync(join(copy, 'versions'))).toEqual([]);
  });

  test('hands over to the new version once its stack has stopped, and keeps the old one', async () => {
    publish('99.0.0', "console.log(process.argv[2] === '--version' ? '99.0.0' : `new ${process.argv[2]}`)");
    await stack.launch(launch('start'));
    expect(await run('update', 'orchestrator', '--yes')).toContain('takes effect at the next start');
    expect(existsSync(join(copy, 'versions', '99.0.0'))).toBe(false);
    await stack.launcher.end('SIGTERM');

    expect(await run('start')).toMatch(/^Updated to 99\.0\.0.*\nnew start\n$/);
    expect(await run('status')).toBe('new status\n');
    rmSync(join(copy, 'versions', 'current'));
    expect(await run('--version')).toBe(`${product.version}\n`);
  });

  test("a new version has the engines that came with the old one, and the user's own PATH", async () => {
    const program = "console.log(process.argv[2] === '--version' ? '100.0.0' : process.env.PATH)";
    publish('100.0.0', program, { 'runtime/bin/llamacpp/b2/llama-server': 'new' });
    await run('update', 'orchestrator', '--yes');
    const programs = join(copy, 'versions', '100.0.0', 'runtime', 'bin');
    expect(readdirSync(join(programs, 'llamacpp'))).toEqual(['b2']);
    expect(readFileSync(join(programs, 'ollama', 'bin', 'ollama'), 'utf8')).toBe('old');
    expect(await run('status')).toBe(`${stack.env.PATH}\n`);
  });
});
