import { randomUUID } from 'node:crypto';
import { existsSync, globSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Layout, readSettingsFile, writePrivateFile } from '@orchestrator/common/disk';
import { checkRoom } from '@orchestrator/model-downloader/disk';
import Sqlite from 'better-sqlite3';
import { requireNoContainers } from '../../bus/probe.ts';
import { stop } from '../../launcher/stop.ts';
import { asTyped } from '../../runs/input.ts';
import { Terminal } from '../../runs/terminal.ts';
import { timeOf } from '../../runs/wording.ts';
import type { Setup } from '../../setup.ts';
import { lockState, runningStack } from '../../state/stack-lock.ts';
import { agree } from '../agree.ts';
import { extractArchive, fromNewerVersion, type Manifest, readManifest } from './archive.ts';
import { databases, envName, isWeights, placeOf, stateNames, timeStamp } from './contents.ts';
import { explained } from './explain.ts';
import { type Move, swap } from './swap.ts';
import { temporary } from './temporary.ts';

const stagingPrefix = '.restore-';
/** The lines of `.env` that say where things are on one computer. */
const placeLines = /^[ \t]*(export +)?AGENT_ORCHESTRATOR_(STATE_DIR|MODELS_DIR|CONFIG|ALLOWLIST)\s*=.*/gim;

export async function restore(setup: Setup, file: string, yes: boolean): Promise<void> {
  const { layout } = setup;
  const archive = asTyped(file);
  const terminal = new Terminal(false);
  try {
    const manifest = await readManifest(archive);
    const backup = `the backup of ${timeOf(manifest.createdAt)}`;
    const staged = await stage(archive, manifest, layout);

    const wasRunning = runningStack(layout) !== undefined;
    if (wasRunning || replacedState(layout).length > 0) {
      const question = `${wasRunning ? 'Stop the stack, and replace' : 'Replace'} the state in ${layout.stateDir} with ${backup}? What is there now is kept aside.`;
      await agree(terminal, question, yes);
    }
    await stop(setup, () => undefined);
    await requireNoContainers(layout);
    lockState(layout);
    if (wasRunning) terminal.note('The stack has been stopped. Start it again afterwards.');

    const inTheWay = [...staged.keys()].filter((name) => existsSync(placeOf(name, layout)));
    const replaced = [...new Set([...replacedState(layout), ...inTheWay])];
    const aside = join(layout.stateDir, `before-restore-${timeStamp()}-${randomUUID().slice(0, 4)}`);
    const kept = replaced.length > 0 ? `What was here before is in ${aside}.` : '';
    const moves = [
      ...replaced.map((name): Move => [placeOf(name, layout), join(aside, name)]),
      ...[...staged].map(([name, path]): Move => [path, placeOf(name, layout)]),
    ];
    swap(layout, moves, kept);
    // Also those of a restore that was killed.
    for (const root of [layout.stateDir, layout.modelsDir])
      for (const name of globSync(`${stagingPrefix}*`, { cwd: root })) rmSync(join(root, name), { recursive: true });
    terminal.line(`Restored ${backup}.\n${kept}`);
  } catch (error) {
    throw explained(error, 'Nothing was restored');
  }
}

/** Unpacks and checks the files, each on the disk where it will lie. Weights that are here already are left out. */
async function stage(archive: string, manifest: Manifest, layout: Layout): Promise<Map<string, string>> {
  const wanted = manifest.files.filter(({ name }) => !isWeights(name) || !existsSync(placeOf(name, layout)));
  const staged = new Map<string, string>();
  for (const [root, files] of Map.groupBy(wanted, ({ name }) =>
    isWeights(name) ? layout.modelsDir : layout.stateDir,
  )) {
    await checkRoom(
      root,
      files.reduce((sum, { bytes }) => sum + bytes, 0),
      'The restore',
    );
    mkdirSync(root, { recursive: true, mode: 0o700 });
    const staging = temporary(mkdtempSync(join(root, stagingPrefix)));
    for (const { name } of files) staged.set(name, join(staging, name));
  }
  await extractArchive(archive, manifest, (name) => staged.get(name));

  for (const { service, name } of databases) {
    const path = staged.get(name);
    if (path && migrationsOf(path) > readdirSync(join(layout.distDir, 'migrations', service)).length)
      throw fromNewerVersion(archive, `a later build of ${manifest.version}`);
  }
  const env = staged.get(envName);
  if (env) {
    const ours = readSettingsFile(layout.envFile)?.match(placeLines) ?? [];
    const theirs = (readSettingsFile(env) ?? '').replaceAll(placeLines, '').trimEnd();
    writePrivateFile(env, `${[theirs, ...ours].join('\n')}\n`);
  }
  return staged;
}

function migrationsOf(file: string): number {
  const database = new Sqlite(file);
  try {
    return database.pragma('user_version', { simple: true }) as number;
  } finally {
    database.close();
  }
}

/** Spent tickets stay, so that a command which has run since the backup is not run again unasked. */
function replacedState(layout: Layout): string[] {
  const databaseFiles = databases.flatMap(({ name }) => [name, `${name}-wal`, `${name}-shm`]);
  return [
    ...databaseFiles.filter((name) => existsSync(placeOf(name, layout))),
    ...stateNames(layout).filter((name) => !name.includes('/spent-tickets/')),
  ];
}
