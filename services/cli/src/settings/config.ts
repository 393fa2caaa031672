import { basename } from 'node:path';
import { readSettingsFile } from '@orchestrator/common/disk';
import { parseConfig, readConfig, readVariables } from '@orchestrator/gateway/settings';
import { configJsonSchema, operations, OrchestratorError, revealed } from '@orchestrator/proto';
import { ownerClient } from '../call.ts';
import { asTyped } from '../runs/input.ts';
import type { Setup } from '../setup.ts';

export async function show({ layout }: Setup): Promise<void> {
  process.stdout.write((await ownerClient(layout).call(operations.get_config, {})).text);
}

export function check({ layout, shell }: Setup, file: string | undefined): void {
  const variables = readVariables(layout, shell);
  const { errors, warnings } =
    file === undefined ? readConfig(layout, variables) : parseConfig(basename(file), read(file), variables);
  const lines = [...errors.map((error) => `error: ${error}`), ...warnings.map((warning) => `warning: ${warning}`)];
  console.log(revealed(lines.join('\n')) || 'There are no errors or warnings.');
  if (errors.length > 0) process.exitCode = 1;
}

export async function save({ layout }: Setup, file: string, sendKeys: boolean): Promise<void> {
  const client = ownerClient(layout);
  const text = read(file);
  const { revision } = await client.call(operations.get_config, {});
  const { findings, keyMoves } = await client.call(operations.check_config, { text });
  const { path } = await client.call(operations.save_config, { text, revision, key_moves: sendKeys ? keyMoves : [] });
  for (const { line, message } of findings) console.error(revealed(`warning: line ${String(line ?? 1)}: ${message}`));
  console.log(`Saved ${path}`);
}

export function schema(): void {
  console.log(JSON.stringify(configJsonSchema(), null, 2));
}

function read(file: string): string {
  const text = readSettingsFile(asTyped(file));
  if (text !== undefined) return text;
  throw new OrchestratorError('not_found', `There is no file ${asTyped(file)}.`, 'Correct its path.');
}
