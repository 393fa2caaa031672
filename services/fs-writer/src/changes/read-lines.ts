import { type files, type Input, OrchestratorError, type Output } from '@orchestrator/proto';
import { decode, type Decoded } from '../text/encoding.ts';
import { splitLines } from '../text/lines.ts';
import { digestOrNull } from './disk.ts';
import type { Draft } from './draft.ts';

export function missing(path: string): OrchestratorError {
  return new OrchestratorError('not_found', `There is no file ${path}.`, 'List the folder to see its files.');
}

export function asText(path: string, bytes: Buffer | null): Decoded {
  if (!bytes) throw missing(path);
  const decoded = decode(bytes);
  if (!decoded)
    throw new OrchestratorError('invalid_input', `${path} is not a text file.`, 'It can only be moved or deleted.');
  return decoded;
}

/** Less those that are not there, not text, or not for a model. */
export async function readHeads(
  draft: Draft,
  paths: string[],
  characters: number,
): Promise<Output<typeof files.heads>> {
  const heads: Output<typeof files.heads> = [];
  for (const path of paths) {
    try {
      const { text } = asText(path, await draft.content(draft.resolve(path)));
      heads.push({ path, text: text.slice(0, characters).toWellFormed() });
    } catch (error) {
      if (!(error instanceof OrchestratorError)) throw error;
    }
  }
  return heads;
}

/** Reads part of a file, and notes how much of it the model has now seen. */
export async function readLines(draft: Draft, request: Input<typeof files.read>): Promise<Output<typeof files.read>> {
  const { startLine, lines: most = Infinity, characters = Infinity } = request;
  const path = draft.resolve(request.path);
  const bytes = await draft.content(path);
  const lines = splitLines(asText(path, bytes).text).filter(({ text, ending }) => text || ending);
  let text = '';
  let endLine = Math.min(Math.max(startLine, 1) - 1, lines.length);
  for (const line of lines.slice(endLine, endLine + most)) {
    if (text && text.length + line.text.length > characters) break;
    text += line.text + (line.ending && '\n');
    endLine++;
  }
  const cut = text.length > characters + 1;

  const digest = digestOrNull(bytes) ?? '';
  const earlier = await draft.lastRead(path);
  const seen = earlier?.digest === digest ? earlier.upToLine : 0;
  const upToLine = startLine <= seen + 1 && !cut ? Math.max(seen, endLine) : seen;
  await draft.noteRead({ path, digest, upToLine, whole: upToLine >= lines.length });
  return {
    text: cut ? `${text.slice(0, characters).toWellFormed()}…` : text,
    endLine,
    totalLines: lines.length,
    whole: startLine <= 1 && endLine === lines.length && !cut,
  };
}
