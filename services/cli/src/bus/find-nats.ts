import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { OrchestratorError } from '@orchestrator/proto';
import which from 'which';
import type { Setup } from '../setup.ts';
import { fromDebianPackage, fromOfficialRelease, natsFileName } from './fetch-nats.ts';

/** A setting, then PATH, then our cache, then a download into that cache. */
export async function findNats({ layout, variables }: Setup): Promise<string> {
  const named = variables.AGENT_ORCHESTRATOR_NATS_SERVER;
  const found = await which(named ?? 'nats-server', { nothrow: true });
  if (found) return found;
  if (named) {
    throw new OrchestratorError(
      'not_found',
      `AGENT_ORCHESTRATOR_NATS_SERVER names ${named}, which is not a program.`,
      'Correct or unset it.',
    );
  }
  const cacheDir = join(layout.installDir, '.cache');
  const cached = join(cacheDir, natsFileName);
  if (!existsSync(cached)) await download(cacheDir, cached);
  return cached;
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
    'Install version 2.9 or later from https://nats.io/download on your PATH, or name it in AGENT_ORCHESTRATOR_NATS_SERVER.',
  );
}
