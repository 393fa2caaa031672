import { spawnSync } from 'node:child_process';
import { constants, cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode, type Layout, writeSettingsFile } from '@orchestrator/common/disk';
import { OrchestratorError, product } from '@orchestrator/proto';
import semver from 'semver';
import type { Setup } from '../../setup.ts';
import { runningStack } from '../../state/stack-lock.ts';
import { cliOf, currentFile, handOver, nodeOf, versionsDir } from './versions.ts';

const trialMs = 60_000;

/** Makes a downloaded version the current one, by one rename. False if there is none, or the stack is running. */
export function installUpdate(layout: Layout): boolean {
  const downloads = join(layout.updatesDir, 'orchestrator');
  if (layout.installedAs !== 'archive' || !existsSync(downloads) || runningStack(layout)) return false;
  const [version] = semver.rsort(
    readdirSync(downloads).filter((name) => semver.satisfies(name, `>${product.version}`, { includePrerelease: true })),
  );
  if (!version) return false;

  const versions = versionsDir(layout.installDir);
  const copy = join(versions, version);
  const stays = `Version ${product.version} stays in use.`;
  try {
    if (!existsSync(copy)) copyWithEngines(join(downloads, version), layout, copy);
  } catch (error) {
    throw new OrchestratorError(
      'conflict',
      `Version ${version} cannot be put in ${versions} (${String(errorCode(error))}). ${stays}`,
      'Check that the disk has room and that your user may write there, then run `update` again.',
    );
  }
  const trial = spawnSync(nodeOf(copy), [cliOf(copy), '--version'], {
    encoding: 'utf8',
    timeout: trialMs,
    env: { ...process.env, AGENT_ORCHESTRATOR_THIS_VERSION: '1' },
  });
  const works = trial.status === 0 && trial.stdout.trim() === version;
  if (works) writeSettingsFile(currentFile(layout.installDir), `${version}\n`);
  else rmSync(copy, { recursive: true });
  rmSync(downloads, { recursive: true, force: true });
  if (!works)
    throw new OrchestratorError(
      'backend_failed',
      `Version ${version} does not run on this computer, and was discarded. ${stays}`,
      'Wait for the next release.',
    );
  console.log(`Updated to ${version}, in ${copy}. Version ${product.version} is kept.`);
  return true;
}

/** For `start`, which an update that fails must not keep from starting. */
export function startUpdated({ layout, shell }: Setup): void {
  try {
    if (installUpdate(layout)) handOver(layout.installDir, shell);
  } catch (error) {
    console.error(error instanceof OrchestratorError ? `${error.message}\n${error.problem.nextStep}` : error);
  }
}

/** A release may lack an engine that came with this copy. Each is a folder beside Node. */
function copyWithEngines(from: string, { runtimeDir }: Layout, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  const partial = mkdtempSync(join(dirname(to), '.partial-'));
  const copy = join(partial, 'copy');
  const options = { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };
  try {
    cpSync(from, copy, options);
    for (const entry of readdirSync(runtimeDir, { withFileTypes: true })) {
      const place = join(dirname(nodeOf(copy)), entry.name);
      if (entry.isDirectory() && !existsSync(place)) cpSync(join(runtimeDir, entry.name), place, options);
    }
    renameSync(copy, to);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
}
