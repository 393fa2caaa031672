import { constants, existsSync, statSync } from 'node:fs';
import { copyFile, mkdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join, parse } from 'node:path';
import type { Layout } from '@orchestrator/common/disk';
import { checkRoom } from '@orchestrator/model-downloader/disk';
import type { Terminal } from '../../runs/terminal.ts';
import { filesIn } from '../files-in.ts';
import { Tally } from './tally.ts';

export async function importLogos(source: Layout, layout: Layout): Promise<Tally> {
  const tally = new Tally();
  const backendOf = (path: string): string => parse(path).name.toLowerCase();
  const ours = filesIn(layout.stateDir, 'logos/*').map(backendOf);
  for (const path of filesIn(source.stateDir, 'logos/*')) {
    await tally.bring(path, async () => {
      if (ours.includes(backendOf(path))) return false;
      await copyWhole(join(source.stateDir, path), join(layout.stateDir, path));
      return true;
    });
  }
  return tally;
}

/** Both stores are laid out alike, so a model is a folder that keeps its place. */
export async function importModels(source: Layout, layout: Layout, terminal: Terminal): Promise<Tally> {
  const tally = new Tally();
  const folderOf = (path: string): string => /^(gguf[/\\])?[^/\\]+/.exec(path)?.[0] ?? path;
  for (const [folder, paths] of Map.groupBy(filesIn(source.modelsDir, '**'), folderOf)) {
    if (!paths.some((path) => /\.(gguf|safetensors)$/i.test(path))) {
      tally.notes.push(`Left out, for holding no GGUF or safetensors: ${folder}.`);
      continue;
    }
    // The store takes a folder for whole once it has its config.json.
    const missing = paths
      .filter((path) => !existsSync(join(layout.modelsDir, path)))
      .sort((a, b) => Number(basename(a) === 'config.json') - Number(basename(b) === 'config.json'))
      .map((path) => ({ from: join(source.modelsDir, path), to: join(layout.modelsDir, path) }));
    await tally.bring(folder, async () => {
      if (missing.length > 0) terminal.note(`Copying ${folder}`, 'dim');
      for (const [index, { from, to }] of missing.entries()) {
        const rest = missing.slice(index).reduce((bytes, file) => bytes + statSync(file.from).size, 0);
        await copyWhole(from, to, () => checkRoom(layout.modelsDir, rest, 'The copy'));
      }
      return missing.length > 0;
    });
  }
  return tally;
}

/** A reflink takes no room. A hard link would not do: a write to either file would change both. */
async function copyWhole(from: string, to: string, beforeCopying?: () => Promise<void>): Promise<void> {
  const partial = join(dirname(to), `.partial-${basename(to)}`);
  await mkdir(dirname(to), { recursive: true });
  try {
    await copyFile(from, partial, constants.COPYFILE_FICLONE_FORCE).catch(async () => {
      await beforeCopying?.();
      await copyFile(from, partial, constants.COPYFILE_FICLONE);
    });
    await rename(partial, to);
  } finally {
    await rm(partial, { force: true });
  }
}
