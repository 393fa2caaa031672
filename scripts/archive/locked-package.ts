import { exec } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdtemp, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { extract } from 'tar';
import { root } from '../own-node.js';

interface Lockfile {
  packages: Partial<Record<string, { version: string; integrity: string }>>;
}

/** Unpacks a package, for whichever system, after checking it against the lockfile. Returns its folder. */
export async function lockedPackage(name: string, scratch: string): Promise<string> {
  const { packages } = JSON.parse(await readFile(join(root, 'package-lock.json'), 'utf8')) as Lockfile;
  const locked = packages[`node_modules/${name}`];
  if (!locked) throw new Error(`package-lock.json has no ${name}. Run \`npm install\`.`);
  const cwd = await mkdtemp(join(scratch, 'package-'));
  await promisify(exec)(`npm pack --prefer-offline --loglevel=error ${name}@${locked.version}`, { cwd });
  const [tarball = ''] = await readdir(cwd);
  const file = join(cwd, tarball);
  if (`sha512-${hash('sha512', await readFile(file), 'base64')}` !== locked.integrity)
    throw new Error(`${tarball} does not match its checksum in package-lock.json. Check which registry npm uses.`);
  await extract({ file, cwd, strict: true, preserveOwner: false });
  return join(cwd, 'package');
}
