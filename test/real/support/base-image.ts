import { chmodSync, cpSync, existsSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { repository } from '../../support/stack.ts';
import { type DockerEngine, run } from './docker-engine.ts';
import { findTool } from './find-tool.ts';

/** Loaded by native addons, and so not listed for any program. */
const addonLibraries = ['libdl.so.2', 'libpthread.so.0', 'librt.so.1', 'libutil.so.1', 'libresolv.so.2'];

/** Stands in for Ollama's image, with this machine's Ollama. */
export async function importOllamaImage({ folder, docker }: DockerEngine) {
  const root = join(folder, 'ollama-rootfs');
  const program = realpathSync(findTool('ollama')!);
  const libraries = join(program, '../../lib');
  cpSync(libraries, join(root, libraries), { recursive: true, verbatimSymlinks: true });
  await copyProgram(root, program, program);
  for (const path of ['tmp', 'root']) mkdirSync(join(root, path), { recursive: true });
  await run('tar', ['-C', root, '-cf', `${root}.tar`, '.']);
  await docker('import', '--change', `ENTRYPOINT ["${program}"]`, `${root}.tar`, 'local/ollama');
  return 'local/ollama';
}

async function copyProgram(root: string, from: string, to: string) {
  cpSync(realpathSync(from), join(root, to));
  const { stdout } = await run('ldd', [from]).catch(() => ({ stdout: '' }));
  for (const library of stdout.match(/\/\S+/g) ?? []) {
    const siblings = addonLibraries.map((name) => join(dirname(library), name));
    for (const path of [library, ...siblings].filter((found) => existsSync(found) && !existsSync(join(root, found))))
      cpSync(realpathSync(path), join(root, path));
  }
}

/** Stands in for both official base images without a registry: this machine's Node, npm, sh and nats-server. */
export async function importBaseImage({ folder, docker }: DockerEngine) {
  const root = join(folder, 'rootfs');
  const copy = (from: string, to = from) => cpSync(realpathSync(from), join(root, to), { recursive: true });
  const programs = {
    '/usr/local/bin/node': process.execPath,
    '/usr/local/bin/nats-server': findTool('nats-server') ?? join(repository, '.cache', 'nats-server'),
    '/bin/sh': '/bin/sh',
    ...Object.fromEntries(['env', 'mkdir', 'mv', 'rm'].map((name) => [`/usr/bin/${name}`, findTool(name)!])),
  };
  for (const [to, from] of Object.entries(programs)) await copyProgram(root, from, to);
  copy(join(realpathSync(findTool('npm')!), '..', '..'), '/usr/local/lib/npm');
  symlinkSync('../lib/npm/bin/npm-cli.js', join(root, 'usr/local/bin/npm'));
  for (const path of ['tmp', 'etc', 'root']) mkdirSync(join(root, path));
  chmodSync(join(root, 'tmp'), 0o1777);
  writeFileSync(join(root, 'etc/passwd'), 'root:x:0:0::/root:/bin/sh\n');
  writeFileSync(join(root, 'etc/group'), 'root:x:0:\n');

  const env = ['PATH=/usr/local/bin:/usr/bin:/bin'];
  // The build installs packages, so it must trust what this machine trusts.
  if (process.env.NODE_EXTRA_CA_CERTS) {
    copy(process.env.NODE_EXTRA_CA_CERTS, '/etc/extra-ca.pem');
    env.push('NODE_EXTRA_CA_CERTS=/etc/extra-ca.pem');
  }
  await run('tar', ['-C', root, '-cf', `${root}.tar`, '.']);
  await docker('import', '--change', `ENV ${env.join(' ')}`, `${root}.tar`, 'local/base');
  return 'local/base';
}
