import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Layout, readEnvFile } from '@orchestrator/common/disk';
import { OrchestratorError } from '@orchestrator/proto';
import { asTyped } from '../../runs/input.ts';
import { Terminal } from '../../runs/terminal.ts';
import type { Setup } from '../../setup.ts';
import { makeFolders } from '../../state/prepare-state.ts';
import { withStack } from '../with-stack.ts';
import { importChats } from './chats.ts';
import { importLogos, importModels } from './files.ts';
import { importConfig, importGrants, importSecrets } from './settings.ts';
import type { Tally } from './tally.ts';

const stateEntries = ['chats', 'secrets.env', 'write-allowlist.json', 'logos', 'gui.secret'];
const holdsState = (folder: string): boolean => stateEntries.some((name) => existsSync(join(folder, name)));

export async function importInstallation(setup: Setup, folder: string): Promise<void> {
  const terminal = new Terminal(false);
  const source = originalAt(asTyped(folder));
  const report = (kind: string, tally: Tally): void => {
    terminal.line(tally.inWords(kind));
    if (tally.skipped.length > 0) process.exitCode = 1;
  };
  makeFolders(setup.layout);
  report('Secrets', await importSecrets(source, setup));
  report('Config', await importConfig(source, setup));
  report('Logos', await importLogos(source, setup.layout));
  await withStack(setup, async (client) => {
    report('Chats', await importChats(source, client));
    report('Grants', await importGrants(source, client));
  });
  report('Models', await importModels(source, setup.layout, terminal));
}

/** The original keeps things under the same names and variables. `folder` is its checkout, or its state folder. */
function originalAt(folder: string): Layout {
  const isState = holdsState(folder) && !existsSync(join(folder, '.orchestrator'));
  const home = isState && basename(folder) === '.orchestrator' ? dirname(folder) : folder;
  const source = new Layout(home, {
    AGENT_ORCHESTRATOR_STATE_DIR: '.orchestrator',
    ...readEnvFile(join(home, '.env')),
    ...(isState && { AGENT_ORCHESTRATOR_STATE_DIR: folder }),
    AGENT_ORCHESTRATOR_HOME: home,
  });
  if (holdsState(source.stateDir) || existsSync(source.modelsDir) || existsSync(source.configFile)) return source;
  throw new OrchestratorError(
    'not_found',
    `${folder} holds no installation of the original.`,
    'Give the folder that holds `.orchestrator`, or that state folder itself.',
  );
}
