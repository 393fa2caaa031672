import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);
const isWindows = process.platform === 'win32';
const version = 'v2.12.2';
const releaseUrl = `https://github.com/nats-io/nats-server/releases/download/${version}`;

export const releaseName = `nats-server-${version}-${isWindows ? 'windows' : process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
export const natsFileName = isWindows ? 'nats-server.exe' : 'nats-server';

/** Unpacks the Debian or Ubuntu package into `dir`, without root and without touching the system's package lists. */
export async function fromDebianPackage(dir: string): Promise<string> {
  await mkdir(join(dir, 'lists', 'partial'), { recursive: true });
  const apt = (...args: string[]): Promise<unknown> =>
    run('apt-get', ['-o', `Dir::State::Lists=${join(dir, 'lists')}`, '-o', `Dir::Cache=${dir}`, ...args], { cwd: dir });
  // One unreachable third-party repository fails the update, though the package can still be had.
  await apt('update').catch(() => undefined);
  await apt('download', 'nats-server');
  const archive = (await readdir(dir)).find((name) => name.endsWith('.deb')) ?? 'nats-server.deb';
  await run('dpkg-deb', ['--extract', archive, '.'], { cwd: dir });
  return join(dir, 'usr', 'sbin', natsFileName);
}

/** Unpacks the official release into `dir`, after checking it against its published SHA-256. */
export async function fromOfficialRelease(dir: string, baseUrl: string = releaseUrl): Promise<string> {
  const archive = releaseName + (isWindows ? '.zip' : '.tar.gz');
  const [sums, bytes] = await Promise.all([get(`${baseUrl}/SHA256SUMS`), get(`${baseUrl}/${archive}`)]);
  if (
    !sums
      .toString()
      .split('\n')
      .includes(`${hash('sha256', bytes)}  ${archive}`)
  ) {
    throw new Error(`${archive} does not match its published SHA-256`);
  }
  await writeFile(join(dir, archive), bytes);
  // The tar that comes with Windows also reads zip.
  await run(isWindows ? join(process.env.SystemRoot ?? '', 'System32', 'tar.exe') : 'tar', ['-xf', archive], {
    cwd: dir,
  });
  return join(dir, releaseName, natsFileName);
}

async function get(url: string): Promise<Buffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${String(response.status)}`);
  return Buffer.from(await response.arrayBuffer());
}
