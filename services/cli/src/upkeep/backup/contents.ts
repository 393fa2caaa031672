import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Layout } from '@orchestrator/common/disk';
import { serviceNames } from '@orchestrator/proto';
import { filesIn } from '../files-in.ts';

// A backup names its files `config/…`, `state/…` and `models/…`, wherever the settings put those.

export const envName = 'config/.env';
const settingsFiles = {
  'config/agents.config.yaml': 'configFile',
  [envName]: 'envFile',
  'config/write-allowlist.json': 'allowlistFile',
} as const;

export const databases = serviceNames.map((service) => ({ service, name: `state/services/${service}/${service}.db` }));

/** The rest of the state folder is made again at start, or belongs to processes that run. */
const statePatterns = [
  'gui.secret',
  'secrets.env',
  'logos/*',
  'services/gateway/ticket.key',
  'services/*/spent-tickets/*',
  'services/router/cursor/**',
];

/** The files that are there now, apart from the databases. */
export function stateNames({ stateDir }: Layout): string[] {
  return filesIn(stateDir, statePatterns).map((path) => `state/${path}`);
}

export function configNames(layout: Layout): string[] {
  return Object.keys(settingsFiles).filter((name) => existsSync(placeOf(name, layout)));
}

export function weightsNames({ modelsDir }: Layout): string[] {
  return filesIn(modelsDir, '**').map((path) => `models/${path}`);
}

export const isWeights = (name: string): boolean => name.startsWith('models/');

/** Whether a name from an archive is one that a backup could hold, and so stays inside its folder on every platform. */
export function belongs(name: string): boolean {
  if (Object.hasOwn(settingsFiles, name) || databases.some((database) => database.name === name)) return true;
  const unsafe = process.platform === 'win32' ? /^\.|^$|[\\:]/ : /^\.|^$|\\/;
  if (name.split('/').some((part) => unsafe.test(part))) return false;
  return isWeights(name) || statePatterns.some((pattern) => posix.matchesGlob(name, `state/${pattern}`));
}

export function placeOf(name: string, layout: Layout): string {
  if (Object.hasOwn(settingsFiles, name)) return layout[settingsFiles[name as keyof typeof settingsFiles]];
  return join(isWeights(name) ? layout.modelsDir : layout.stateDir, ...name.split('/').slice(1));
}

/** For a file's name, on every platform. */
export function timeStamp(): string {
  return new Date().toLocaleString('sv').replace(' ', '-').replaceAll(':', '');
}
