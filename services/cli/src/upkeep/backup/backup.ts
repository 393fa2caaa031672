import { randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, mkdtempSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MiB, OrchestratorError, product, sizeInWords } from '@orchestrator/proto';
import { asTyped } from '../../runs/input.ts';
import type { Setup } from '../../setup.ts';
import { writeArchive } from './archive.ts';
import { configNames, databases, placeOf, stateNames, timeStamp, weightsNames } from './contents.ts';
import { explained } from './explain.ts';
import { snapshot } from './snapshot.ts';
import { temporary } from './temporary.ts';

export async function backup({ layout }: Setup, file: string | undefined, weights: boolean): Promise<void> {
  const given = asTyped(file ?? '.');
  const isFolder = statSync(given, { throwIfNoEntry: false })?.isDirectory();
  const archive = isFolder ? join(given, `${product.name}-backup-${timeStamp()}.tar.gz`) : given;
  if (existsSync(archive)) throw new OrchestratorError('conflict', `${archive} exists already.`, 'Give another name.');
  const stored = databases.map(({ name }) => name).filter((name) => existsSync(placeOf(name, layout)));
  if (stored.length === 0)
    throw new OrchestratorError(
      'not_found',
      `${layout.stateDir} holds nothing to back up.`,
      'If your state is elsewhere, set AGENT_ORCHESTRATOR_STATE_DIR.',
    );

  try {
    const partial = temporary(`${archive}.${randomUUID()}.partial`);
    const staging = temporary(mkdtempSync(join(layout.stateDir, '.backup-')));
    const files = new Map<string, string>();
    const staged = (name: string): string => {
      const path = join(staging, String(files.size));
      files.set(name, path);
      return path;
    };
    await snapshot(stored.map((name) => ({ from: placeOf(name, layout), to: staged(name) })));
    // After the databases, so that a ticket which they know as used is among the spent ones.
    for (const name of [...configNames(layout), ...stateNames(layout)])
      copyFileSync(placeOf(name, layout), staged(name));
    for (const name of weights ? weightsNames(layout) : []) files.set(name, placeOf(name, layout));
    await writeArchive(partial, files);
    renameSync(partial, archive);
  } catch (error) {
    throw explained(error, 'No backup was made');
  }
  console.log(`Backed up to ${archive} (${sizeInWords(statSync(archive).size / MiB)}).`);
  console.log(
    `It holds your keys and chats, unencrypted${weights ? ', and the models' : '. `--weights` adds the models'}.`,
  );
}
