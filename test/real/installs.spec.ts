import { hash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { product } from '@orchestrator/proto';
import { create } from 'tar';
import { callTools, writeFiles } from '../support/files.ts';
import { Program } from '../support/program.ts';
import { ScriptedHub } from '../support/scripted-hub.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { oneBackend } from '../support/one-backend.ts';
import { repository, scratchFolder, Stack } from '../support/stack.ts';
import { describeWith } from './support/describe-with.ts';
import { run } from './support/docker-engine.ts';
import { findTool } from './support/find-tool.ts';

/** The user's own Node and npm: none of ours on PATH, and none of the settings of the npm that runs the tests. */
const userPath = process.env
  .PATH!.split(delimiter)
  .filter((folder) => !folder.includes('node_modules'))
  .join(delimiter);
const userEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/.test(name)),
  ),
  PATH: userPath,
};
const npm = (cwd: string, ...args: string[]) => run('npm', [...args, '--prefer-offline'], { cwd, env: userEnv });

const scratch = scratchFolder('installs');
let model: ScriptedModel;
let nats: string;

function folder(name: string) {
  const path = join(scratch, `${name} with space`);
  mkdirSync(path);
  return path;
}

beforeAll(async () => {
  model = await ScriptedModel.start();
  // A first start fetches it.
  await (await Stack.start()).dispose();
  nats = findTool('nats-server') ?? join(repository, '.cache', 'nats-server');
});
afterAll(async () => {
  await model.stop();
  rmSync(scratch, { recursive: true });
}, 60_000);

interface Copy {
  command: string;
  installDir: string;
  env: Record<string, string>;
  /** Of an archive. */
  gui?: string;
}

const byNpm = (command: string, installDir: string): Copy => ({
  command,
  installDir,
  env: { PATH: userPath, AGENT_ORCHESTRATOR_NATS_SERVER: nats },
});
const byGlobalNpm = (prefix: string) =>
  byNpm(join(prefix, 'bin', product.name), join(prefix, 'lib', 'node_modules', product.name));

/** As a new user would: init, start, chat in a project's folder, stop. Returns what `doctor` said. */
async function use({ command, installDir, env, gui }: Copy, dataDir?: string) {
  const stack = await Stack.prepare({ ...oneBackend(model), env });
  await using cleanUp = new AsyncDisposableStack();
  cleanUp.defer(() => stack.dispose());
  const home = join(dataDir ?? join(stack.home, '.local', 'share'), product.name);
  const cwd = join(stack.home, 'project');
  writeFiles(cwd, { 'notes.txt': 'a needle\n' });
  const options = { cwd, env: { ...stack.env, AGENT_ORCHESTRATOR_HOME: undefined, XDG_DATA_HOME: dataDir } };
  const cli = async (...args: string[]) => (await run(command, args, options)).stdout;
  const installed = readdirSync(installDir);

  expect(await cli('init')).toMatch(/Start with `(agent-orchestrator|".*\/bin\/agent-orchestrator") start`/);
  expect(readFileSync(join(home, '.env'), 'utf8')).toContain('OPENAI_API_KEY=');
  cpSync(join(stack.home, 'agents.config.yaml'), join(home, 'agents.config.yaml'));
  await stack.launch(new Program(gui ?? command, gui ? [] : ['start'], options));
  expect(await (await fetch(stack.origin)).text()).toContain(product.title);

  // The search needs ripgrep, which is not in the bundle, and the folder that the command was typed in.
  await cli('call', 'add_allowed_dir', JSON.stringify({ path: cwd }));
  model.reset();
  model.willReply(callTools(['search_files', { pattern: 'needle' }]), { text: ['Found it.'] });
  expect(await cli('chat', '--pin', 'box', 'Find the needle')).toBe('Found it.\n');
  expect(JSON.stringify(model.chats[1]!.body)).toContain('notes.txt:1: a needle');
  const doctor = await cli('doctor');

  if (gui) await run(gui, ['--stop'], options);
  else {
    // How `stop` asks on Windows.
    const { pid } = JSON.parse(readFileSync(join(home, '.orchestrator', 'stack.json'), 'utf8')) as { pid: number };
    writeFileSync(join(home, '.orchestrator', `stop-${pid}`), '');
  }
  expect(await stack.launcher.exited).toBe(0);
  expect(stack.launcher.alive).toBe(false);
  expect(existsSync(join(home, '.orchestrator', 'services', 'router', 'router.db'))).toBe(true);
  expect(readdirSync(installDir)).toEqual(installed);
  return doctor;
}

test('the tarball installs into a project, and globally', async () => {
  const [packed, project, prefix] = [folder('packed'), folder('project'), folder('global')];
  await npm(repository, 'pack', '--pack-destination', packed);
  const tarball = join(packed, readdirSync(packed)[0]!);
  writeFileSync(join(project, 'package.json'), '{}');
  await Promise.all([npm(project, 'install', tarball), npm(packed, 'install', '-g', '--prefix', prefix, tarball)]);
  const modules = join(project, 'node_modules');
  await use(byNpm(join(modules, '.bin', product.name), join(modules, product.name)));
  await use(byGlobalNpm(prefix), folder('data'));
}, 240_000);

describeWith(['git'], 'a git URL', () => {
  test('installs globally, from a clone that was never built', async () => {
    const [origin, prefix] = [folder('origin'), folder('from git')];
    const listed = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
      cwd: repository,
    });
    for (const path of listed.stdout.split('\0').filter((each) => each && existsSync(join(repository, each))))
      cpSync(join(repository, path), join(origin, path));
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
    for (const args of [['init'], ['add', '--all'], [...identity, 'commit', '--message=The working tree']])
      await run('git', args, { cwd: origin });
    await npm(scratch, 'install', '-g', '--prefix', prefix, `git+${pathToFileURL(origin).href}`);
    await use(byGlobalNpm(prefix));
  }, 600_000);
});

async function tarOf(files: Record<string, string | Buffer>) {
  const cwd = scratchFolder('release');
  writeFiles(cwd, files);
  const bytes = await new Response(create({ cwd, gzip: { level: 1 } }, readdirSync(cwd))).arrayBuffer();
  rmSync(cwd, { recursive: true });
  return Buffer.from(bytes);
}

(process.platform === 'linux' ? test : test.skip)(
  'the Linux archive runs with no Node on PATH',
  async () => {
    await using cleanUp = new AsyncDisposableStack();
    const goArch = process.arch === 'x64' ? 'amd64' : process.arch;
    // The release servers are stand-ins, with a real nats-server and engines that are only names.
    const release = `nats-server-v2.12.2-linux-${goArch}`;
    const natsArchive = await tarOf({ [`${release}/nats-server`]: readFileSync(nats), [`${release}/LICENSE`]: '' });
    const sums = `${hash('sha256', natsArchive)}  ${release}.tar.gz\n`;
    const server = cleanUp.use(createServer(({ url }, reply) => reply.end(url === '/SHA256SUMS' ? sums : natsArchive)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const hub = cleanUp.adopt(await ScriptedHub.start(), (started) => started.stop());
    hub.addRelease('ollama/ollama', 'v1', { [`ollama-linux-${goArch}.tgz`]: await tarOf({ 'bin/ollama': '' }) });
    hub.addRelease('ggml-org/llama.cpp', 'b1', {
      [`llama-b1-bin-ubuntu-vulkan-${process.arch}.tar.gz`]: await tarOf({ 'llama-b1/llama-server': '' }),
    });

    const [out, path] = [folder('archives'), folder('path')];
    await run(process.execPath, [
      // Not through `npm run archive`, which may rebuild.
      ...['--experimental-transform-types', join(repository, 'scripts', 'archive', 'main.ts')],
      ...['--out', out, '--ollama', '--llama-server', '--releases-url', hub.url],
      ...['--nats-url', `http://127.0.0.1:${(server.address() as AddressInfo).port}`],
    ]);
    const installDir = join(out, `${product.name}-${product.version}-linux-${process.arch}`);
    const { stdout } = await run('sha256sum', ['--check', 'SHA256SUMS'], { cwd: out });
    expect(stdout).toBe(`${basename(installDir)}.tar.gz: OK\n`);
    await run('tar', ['-xf', `${installDir}.tar.gz`], { cwd: out });

    for (const tool of ['dirname', 'readlink']) symlinkSync(findTool(tool)!, join(path, tool));
    const command = join(path, product.name);
    symlinkSync(join(installDir, 'bin', product.name), command);
    const copy = { command, installDir, gui: join(installDir, 'bin', `${product.name}-gui`), env: { PATH: path } };
    const doctor = await use(copy);
    expect(doctor).toContain(join(installDir, 'runtime', 'bin', 'nats-server'));
    expect(doctor.match(/engines +(Ollama|llama\S+) is installed/g)).toHaveLength(2);
  },
  240_000,
);
