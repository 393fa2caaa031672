import { existsSync } from 'node:fs';
import { chmod, glob, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type ActionOf, OrchestratorError } from '@orchestrator/proto';
import { sourceOf } from '../releases/releases.ts';
import { roomFactor, unpack } from '../releases/unpack.ts';
import { totalBytes } from '../store/group-models.ts';
import { checkRoom } from '../transfer/disk.ts';
import { fetchFile, type Source, type Transfer } from '../transfer/fetch-file.ts';
import { downloading } from '../transfer/progress.ts';
import { allOrNone } from '../transfer/tasks.ts';
import type { Engine } from './choose-assets.ts';

type FetchEngine = ActionOf<'fetch_engine'>;

const programs: Record<Engine, string> = { llamacpp: 'llama-server', ollama: 'ollama' };

/** `dest` appears by one rename, when all of it is there. */
export async function installEngine(
  action: FetchEngine,
  staging: string,
  dest: string,
  transfer: Transfer,
): Promise<void> {
  if (existsSync(dest)) return;
  const { signal, progress } = transfer;
  const sources = action.archives.map(sourceOf);
  const staged = ({ digest }: Source): string => join(staging, digest);
  const unpacked = join(staging, 'unpacked');
  await rm(unpacked, { recursive: true, force: true });
  await checkRoom(staging, roomFactor * totalBytes(sources));
  await mkdir(unpacked, { recursive: true });

  progress.message = downloading;
  await allOrNone(sources, signal, (source, signal) => fetchFile(source, staged(source), { ...transfer, signal }));
  progress.message = 'Unpacking';
  for (const source of sources) await unpack(staged(source), source.name, unpacked, signal);

  const program = await findProgram(unpacked, action);
  await chmod(program, 0o755);
  await moveCudaRuntime(unpacked, dirname(program));
  await mkdir(dirname(dest), { recursive: true });
  await rename(unpacked, dest);
}

async function findProgram(folder: string, { engine, version }: FetchEngine): Promise<string> {
  for await (const entry of glob(`**/${programs[engine]}{,.exe}`, { cwd: folder, withFileTypes: true }))
    if (entry.isFile()) return join(entry.parentPath, entry.name);
  throw new OrchestratorError(
    'backend_failed',
    `The release ${version} holds no ${programs[engine]}.`,
    'Install the engine by hand, or run it as a container.',
  );
}

/** On Linux it unpacks into a folder of its own, and llama-server looks for libraries only beside itself. */
async function moveCudaRuntime(unpacked: string, programDir: string): Promise<void> {
  for (const entry of await readdir(unpacked, { withFileTypes: true })) {
    if (!entry.isDirectory() || !entry.name.startsWith('cudart-')) continue;
    const runtime = join(unpacked, entry.name);
    for (const name of await readdir(runtime)) await rename(join(runtime, name), join(programDir, name));
    await rm(runtime, { recursive: true });
  }
}
