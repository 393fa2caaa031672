import { existsSync } from 'node:fs';
import { isSecretName, type Layout, readEnvFile, readSettingsFile, writePrivateFile } from '@orchestrator/common/disk';
import { aliasesOf, readAllowlist, readConfig, readVariables } from '@orchestrator/gateway/settings';
import { type Client, operations, OrchestratorError } from '@orchestrator/proto';
import type { Setup } from '../../setup.ts';
import { Tally } from './tally.ts';

export async function importConfig(source: Layout, { layout, shell }: Setup): Promise<Tally> {
  const tally = new Tally();
  if (!existsSync(source.configFile)) return tally;
  await tally.bring(source.configFile, () => {
    const theirs = readSettingsFile(source.configFile) ?? '';
    const ours = readSettingsFile(layout.configFile);
    if (ours !== undefined) {
      if (ours !== theirs)
        tally.notes.push(`${layout.configFile} is kept. Copy what you want from ${source.configFile}.`);
      return false;
    }
    writePrivateFile(layout.configFile, theirs);
    tally.notes.push(...readConfig(layout, readVariables(layout, shell)).errors.map((error) => `Mend this: ${error}`));
    return true;
  });
  return tally;
}

/** All of `secrets.env`, and from `.env` the keys and what the config names. Ports and paths there were the original's. */
export async function importSecrets(source: Layout, { layout, shell }: Setup): Promise<Tally> {
  const tally = new Tally();
  const named = new Set(
    readSettingsFile(source.configFile)
      ?.replaceAll(/^\s*#.*/gm, '')
      .match(/\w+/g),
  );
  const { wanted = [], left = [] } = Object.groupBy(Object.entries(readEnvFile(source.envFile)), ([name]) =>
    isSecretName(name) || named.has(name) ? 'wanted' : 'left',
  );
  const ours = readVariables(layout, shell);
  const secrets = readEnvFile(source.secretsFile);
  for (const [name, value] of Object.entries({ ...Object.fromEntries(wanted), ...secrets })) {
    await tally.bring(name, () => {
      const own = aliasesOf(name).flatMap((alias) => ours[alias] ?? []);
      if (own.length > 0 && !own.includes(value)) tally.notes.push(`${name} keeps the value that it has here.`);
      if (own.length > 0) return false;
      // In `secrets.env` a plain setting would overrule whatever is later put in `.env`.
      const file = isSecretName(name) || name in secrets ? layout.secretsFile : layout.envFile;
      const before = readSettingsFile(file) ?? '';
      writePrivateFile(file, `${before.replace(/(?<=[^\n])$/, '\n')}${lineFor(name, value)}\n`);
      return true;
    });
  }
  if (left.length > 0)
    tally.notes.push(`Settings left in ${source.envFile}: ${left.map(([name]) => name).join(', ')}.`);
  return tally;
}

function lineFor(name: string, value: string): string {
  const quote = /^[\w.:/+=-]+$/.test(value) ? '' : ["'", '`', '"'].find((mark) => !value.includes(mark));
  if (quote !== undefined) return `${name}=${quote}${value}${quote}`;
  throw new OrchestratorError('invalid_input', 'Its value holds every kind of quote.', 'Set it in the environment.');
}

export async function importGrants(source: Layout, client: Client): Promise<Tally> {
  const tally = new Tally();
  let { allowedDirectories: granted } = await client.call(operations.list_allowed_dirs, {});
  for (const path of readAllowlist(source, tally.skipped)) {
    await tally.bring(path, async () => {
      const before = granted;
      if (before.includes(path)) return false;
      granted = (await client.call(operations.add_allowed_dir, { path })).allowedDirectories;
      return granted.length > before.length;
    });
  }
  return tally;
}
