import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { OrchestratorError } from '@orchestrator/proto';
import which from 'which';
import type { Setup } from '../setup.ts';
import { fromDebianPackage, fromOfficialRelease, natsFileName } from './fetch-nats.ts';

export const howToGetNats =
  'Install version 2.9 or later from https://nats.io/download on your PATH, or name it in AGENT_ORCHESTRATOR_NATS_SERVER.';

const cachedNats = ({ layout }: Setup): string => join(layout.cacheDir, natsFileName);

/** The one that is installed, or else a download into our cache. */
export async function findNats(setup: Setup): Promise<string> {
  const installed = await installedNats(setup);
  if (installed) return installed;
  const cached = cachedNats(setup);
  await download(dirname(cached), cached);
  return cached;
}

/** A setting, then an archive's own, then PATH, then our cache. */
export async function installedNats(setup: Setup): Promise<string | undefined> {
  const named = setup.variables.AGENT_ORCHESTRATOR_NATS_SERVER;
  const path = [setup.layout.runtimeDir, process.env.PATH].filter(Boolean).join(delimiter);
  const found = await which(named ?? 'nats-server', { path, nothrow: true });
  if (found) return found;
  if (named) {
    throw new OrchestratorError(
      'not_found',
      `AGENT_ORCHESTRATOR_NATS_SERVER names ${named}, which is not a program.`,
      'Correct or unset it.',
    );
  }
  return existsSync(cachedNats(setup)) ? cachedNats(setup) : undefined;
}

async function download(cacheDir: string, destination: string): Promise<void> {
  console.log('Getting nats-server...');
  await mkdir(cacheDir, { recursive: true });
  const failures: string[] = [];
  const sources = { 'system package': fromDebianPackage, 'official release': fromOfficialRelease };
  for (const [name, fetchInto] of Object.entries(sources)) {
    const scratch = await mkdtemp(join(cacheDir, 'nats-'));
    try {
      const program = await fetchInto(scratch);
      await chmod(program, 0o755);
      await rename(program, destination);
      return;
    } catch (error) {
      failures.push(`${name}: ${(error as Error).message.trim().split('\n').at(-1) ?? ''}`);
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }
  throw new OrchestratorError(
    'unavailable',
    `nats-server is not installed and could not be fetched (${failures.join('; ')}).`,
    howToGetNats,
  );
}
