import { hash } from 'node:crypto';
import { OrchestratorError } from '@orchestrator/proto';
import type { Workspace } from '../agent/workspace.ts';
import type { Terms } from '../calls/model-calls.ts';
import { batchSize, type Embedder, similarity, type Vector } from './embedder.ts';

const most = { files: 500, characters: 1000, related: 3, remembered: 20_000 };

/** By model and text, so that a team embeds a project once and not for each task. */
const vectors = new Map<string, Promise<Vector | undefined>>();

/** The files nearest in meaning to a task. None without an embedder that works and may see them: the coder can search. */
export async function relatedFiles(
  embedder: Embedder,
  workspace: Workspace,
  task: string,
  terms: Terms,
): Promise<string[]> {
  try {
    const model = await embedder.model();
    if (!model || (terms.localOnly && !model.keepsPrivate)) return [];
    const { paths } = await workspace.list({ limit: most.files });
    const heads = await workspace.heads({ paths, characters: most.characters });
    const texts = [task.slice(0, most.characters).toWellFormed(), ...heads.map(({ path, text }) => `${path}\n${text}`)];
    const keyOf = (text: string): string => hash('sha1', `${model.name}\n${text}`);
    if (vectors.size > most.remembered) vectors.clear();
    const unknown = texts.filter((text) => !vectors.has(keyOf(text)));
    let last: Promise<Vector[]> = Promise.resolve([]);
    for (let start = 0; start < unknown.length; start += batchSize) {
      const batch = unknown.slice(start, start + batchSize);
      const embedded = (last = last.then(() => model.embed(batch, terms)));
      for (const [index, text] of batch.entries())
        vectors.set(
          keyOf(text),
          embedded.then((all) => all[index]),
        );
    }
    const [wanted, ...offered] = await Promise.all(texts.map(async (text) => vectors.get(keyOf(text))));
    return heads
      .map(({ path }, index) => ({
        path,
        nearness: wanted && offered[index] ? similarity(wanted, offered[index]) : -1,
      }))
      .sort((a, b) => b.nearness - a.nearness)
      .slice(0, most.related)
      .map(({ path }) => path);
  } catch (error) {
    vectors.clear();
    if (error instanceof OrchestratorError) return [];
    throw error;
  }
}
