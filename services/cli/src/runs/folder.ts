import { realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { operations, OrchestratorError } from '@orchestrator/proto';
import type { Connection } from './connection.ts';
import { asTyped } from './input.ts';
import { choose } from './prompt.ts';

/** The `cwd` to send. The current folder is passed over if it is not granted, unless one is `needed`. */
export async function folderFor(
  { client, terminal }: Connection,
  given: string | undefined,
  needed = false,
): Promise<string | undefined> {
  if (given === '') return given;
  const path = realFolder(asTyped(given ?? '.'));
  const { allowedDirectories } = await client.call(operations.list_allowed_dirs, {});
  if (allowedDirectories.some((granted) => join(path, sep).startsWith(join(granted, sep)))) return path;
  if (given === undefined && !needed) return undefined;

  const question = `Let models read ${path} and propose changes to it?`;
  if (terminal.canAsk && (await choose(question, ['yes', 'no'])) === 'yes')
    return (await client.call(operations.add_allowed_dir, { path })).path;
  const quoted = JSON.stringify({ path }).replaceAll("'", String.raw`\u0027`);
  throw new OrchestratorError(
    'invalid_input',
    `${path} is not a granted folder.`,
    `Grant it with \`call add_allowed_dir '${quoted}'\`, or give another with \`--cwd\`.`,
  );
}

function realFolder(path: string): string {
  try {
    if (statSync(path).isDirectory()) return realpathSync(path);
  } catch {
    // Missing or out of reach, the remedy is the same.
  }
  throw new OrchestratorError('not_found', `There is no folder ${path}.`, 'Correct the path of `--cwd`.');
}
