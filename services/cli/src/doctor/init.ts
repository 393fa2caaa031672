import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { errorCode, readSettingsFile } from '@orchestrator/common/disk';
import { discoveryCandidates, firstConfig } from '@orchestrator/gateway/settings';
import { type BackendStatus, OrchestratorError, revealed } from '@orchestrator/proto';
import type { Setup } from '../setup.ts';
import { runningStack } from '../state/stack-lock.ts';
import { loneBackend } from './lone-backend.ts';

interface FileOutcome {
  path: string;
  /** False if it was there already. */
  written: boolean;
}

export interface InitReport {
  config: FileOutcome;
  env: FileOutcome;
  servers: Pick<BackendStatus, 'id' | 'type' | 'baseUrl' | 'model' | 'local' | 'ready' | 'reason'>[];
  nextSteps: string[];
}

export async function init({ layout, variables }: Setup, json: boolean): Promise<void> {
  const candidates = discoveryCandidates(variables.AGENT_ORCHESTRATOR_DISCOVERY);
  const statuses = await Promise.all(candidates.map((settings) => loneBackend(settings, layout).fullStatus()));
  const running = statuses.filter((status) => status.running);
  const schema = pathToFileURL(join(layout.installDir, 'docs', 'agents.config.schema.json'));
  const config = writeNew(
    layout.configFile,
    firstConfig(
      running.filter(({ ready }) => ready),
      schema,
    ),
  );
  const env = writeNew(layout.envFile, readSettingsFile(join(layout.installDir, '.env.example')) ?? '', 0o600);
  const report: InitReport = {
    config,
    env,
    servers: running.map(({ id, type, baseUrl, model, local, ready, reason }) => ({
      id,
      type,
      baseUrl,
      model,
      local,
      ready,
      reason,
    })),
    nextSteps: [
      ...adviceOn(config, running),
      ...(runningStack(layout) ? [] : [`Start with ${layout.command('start')}, which prints the link to the GUI.`]),
      `Check the set-up with ${layout.command('doctor')}.`,
    ],
  };
  console.log(json ? JSON.stringify(report, null, 2) : revealed(inWords(report, candidates.length > 0)));
}

function writeNew(path: string, text: string, mode?: number): FileOutcome {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: 'wx', mode });
    return { path, written: true };
  } catch (error) {
    if (errorCode(error) === 'EEXIST' && (error as NodeJS.ErrnoException).syscall === 'open')
      return { path, written: false };
    throw new OrchestratorError(
      'conflict',
      `${path} cannot be written (${String(errorCode(error))}).`,
      'Check that your user may write in its folder.',
    );
  }
}

function adviceOn({ path, written }: FileOutcome, running: BackendStatus[]): string[] {
  const file = basename(path);
  const ready = running.filter((server) => server.ready);
  if (!written) return [`To write ${file} afresh, move it away and run \`init\` again.`];
  return [
    ...ready
      .filter(({ local }) => !local)
      .map(({ id }) => `If ${id} runs its models on this computer, give it \`local: true\` in ${file}.`),
    ...(ready.length > 0 ? [] : ['Get a model from Local models in the GUI, or start a model server of your own.']),
    `For a cloud model, put its key in .env and its backend in ${file}.`,
  ];
}

function inWords({ config, env, servers, nextSteps }: InitReport, looked: boolean): string {
  const found = servers.map(({ id, baseUrl = '', model = '', reason }) =>
    reason ? `Left out: ${reason}` : `Found ${id} at ${baseUrl}, with ${model}.`,
  );
  const none = looked ? 'No model server is running.' : 'Discovery is off, so no model server was looked for.';
  return [
    ...(found.length > 0 ? found : [none]),
    ...[config, env].map(({ path, written }) => (written ? `Wrote ${path}` : `Kept ${path} as it is.`)),
    '',
    'Next:',
    ...nextSteps.map((step) => `  - ${step}`),
  ].join('\n');
}
