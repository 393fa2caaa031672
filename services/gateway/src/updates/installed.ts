import { join, resolve } from 'node:path';
import { type Environment, type Layout, readSettingsFile } from '@orchestrator/common';
import { type App, OrchestratorError, type Output, parseJson, product, type store } from '@orchestrator/proto';
import valid from 'semver/functions/valid.js';
import * as z from 'zod';

export const repositoryVariables: Record<App, string> = {
  orchestrator: 'AGENT_ORCHESTRATOR_UPDATE_REPO',
  late: 'AGENT_ORCHESTRATOR_LATE_REPO',
};
const lateRepository = 'Unaware-Kerbin/late';
const manifestSchema = z.object({ version: z.string() });

/** As `owner/name`. The repository's address will do as the setting. */
export function repositoryOf(app: App, variables: Environment, { envFile, hostHomeDir }: Layout): string {
  const variable = repositoryVariables[app];
  const given = variables[variable]?.trim() || (app === 'late' ? lateRepository : '');
  const repository = /^(?:https:\/\/github\.com\/)?(\w[\w-]*\/\.?\w[\w.-]*?)(?:\.git)?\/?$/.exec(given)?.[1];
  if (repository) return repository;
  throw new OrchestratorError(
    'invalid_input',
    given ? `${variable} is "${given}", which names no repository.` : 'No repository is set for this app.',
    `Put \`${variable}=owner/name\` in ${hostHomeDir ? '.env' : envFile}, naming the GitHub repository that publishes its releases.`,
  );
}

export function installedVersion(
  app: App,
  { LATE_CHECKOUT: checkout }: Environment,
  layout: Layout,
): string | undefined {
  if (app === 'orchestrator') return product.version;
  if (!checkout) return undefined;
  const text = readSettingsFile(join(resolve(layout.homeDir, checkout), 'apps', 'desktop', 'package.json'));
  return valid(manifestSchema.safeParse(parseJson(text ?? '')).data?.version) ?? undefined;
}

/** Undefined for an archive, which updates itself. */
export function updateCommand(
  { installedAs, installDir, hostHomeDir }: Layout,
  repository: string,
  { tag, packageUrl }: Output<typeof store.planUpdate>,
): string | undefined {
  const pullIn = (folder: string): string =>
    `cd ${quoted(folder)} && git pull --ff-only https://github.com/${repository}.git ${tag}`;
  if (hostHomeDir) return `${pullIn(hostHomeDir)} && docker compose up -d --build`;
  if (installedAs === 'checkout') return `${pullIn(installDir)} && npm run gui:restart`;
  if (installedAs === 'package')
    return `npm install --global ${quoted(packageUrl ?? `git+https://github.com/${repository}.git#${tag}`)}`;
  return undefined;
}

function quoted(word: string): string {
  if (/^[\w@+:./-]+$/.test(word)) return word;
  return process.platform === 'win32' ? `"${word.replaceAll('"', '%22')}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
