import { basename } from 'node:path';
import { type Environment, type Layout, readEnvFile, readSettingsFile } from '@orchestrator/common/disk';
import { OrchestratorError, parseJson } from '@orchestrator/proto';
import * as z from 'zod';
import { parseConfig, type ParsedConfig } from './parse-config.ts';

const allowlistSchema = z.object({ directories: z.array(z.string().trim()).default([]) });

export function readVariables({ envFile, secretsFile }: Layout, shell: Environment): Environment {
  const fromShell = Object.entries(shell).filter(([, value]) => value);
  return { ...readEnvFile(envFile), ...Object.fromEntries(fromShell), ...readEnvFile(secretsFile) };
}

/** Every name in the files, with no value. One that was left empty is otherwise as good as unset. */
export function blankVariables({ envFile, secretsFile }: Layout): Environment {
  const names = [envFile, secretsFile].flatMap((file) => Object.keys(readEnvFile(file, { withEmpty: true })));
  return Object.fromEntries(names.map((name) => [name, '']));
}

/** Having no config is normal, unless one was asked for by name. */
export function readConfig({ configFile }: Layout, variables: Environment): ParsedConfig {
  const text = readSettingsFile(configFile);
  if (text !== undefined || !variables.AGENT_ORCHESTRATOR_CONFIG)
    return parseConfig(basename(configFile), text ?? '', variables);
  throw new OrchestratorError(
    'not_found',
    `AGENT_ORCHESTRATOR_CONFIG names ${configFile}, which does not exist.`,
    'Create it or unset the variable. Under compose, give a path relative to the checkout.',
  );
}

/** Folders that the owner has listed in a file. It is read, and never written. */
export function readAllowlist({ allowlistFile }: Layout, warnings: string[]): string[] {
  const listed = allowlistSchema.safeParse(parseJson(readSettingsFile(allowlistFile) ?? '{}'));
  if (!listed.success)
    warnings.push(`${basename(allowlistFile)} is not JSON of the form {"directories": ["/a/folder"]}, and is ignored`);
  return listed.data?.directories ?? [];
}
