import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { unpack } from '@orchestrator/model-downloader/unpack';

const run = promisify(execFile);
const version = 'v2.12.2';
const releaseUrl = `https://github.com/nats-io/nats-server/releases/download/${version}`;

interface System {
  platform: NodeJS.Platform;
  arch: string;
}

export function releaseNameFor({ platform, arch }: System): string {
  return `nats-server-${version}-${platform === 'win32' ? 'windows' : platform}-${arch === 'x64' ? 'amd64' : arch}`;
}

const fileNameFor = ({ platform }: System): string => (platform === 'win32' ? 'nats-server.exe' : 'nats-server');
export const natsFileName = fileNameFor(process);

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
export async function fromOfficialRelease(
  dir: string,
  baseUrl: string = releaseUrl,
  system: System = process,
): Promise<string> {
  const releaseName = releaseNameFor(system);
  const archive = releaseName + (system.platform === 'win32' ? '.zip' : '.tar.gz');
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
  await unpack(join(dir, archive), archive, dir, new AbortController().signal);
  return join(dir, releaseName, fileNameFor(system));
}

async function get(url: string): Promise<Buffer> {
  const response = await fetch(url).catch((cause: unknown) => {
    throw new Error(`${url} cannot be reached`, { cause });
  });
  if (!response.ok) throw new Error(`${url} answered ${String(response.status)}`);
  return Buffer.from(await response.arrayBuffer());
}
