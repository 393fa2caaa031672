import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { callerKey, OrchestratorError, type Output, type Operations } from '@orchestrator/proto';
import { batchSize, Embedder, type EmbeddingModel, similarity } from './embedder.ts';
import { Passages, type Scope, wordsOf } from './passages.ts';

/** How long a search waits for the index. That goes on afterwards. */
const patienceMs = 10_000;
const embeddedPassages = 50_000;
const vectorsAtOnce = 2000;
const nearEnough = 0.7;
const excerptLength = 240;
const markdownMarks = /^#{1,6} |^```.*|\*\*|`/gm;
/** The usual constant of reciprocal rank fusion. */
const fusionOffset = 60;

type Found = Output<Operations['search_runs']>;
type Hit = Found['hits'][number] & { passage: string };

interface Asking extends Scope {
  /** The query itself is for local models alone. */
  isLocalOnly: boolean;
}

/** Finds past runs by their words and by their meaning, and merges the two lists. */
@Injectable()
export class Search implements OnModuleDestroy {
  private indexing: Promise<void> | undefined;
  private embedding: Promise<void> | undefined;
  private stopped = false;

  constructor(
    private readonly embedder: Embedder,
    private readonly passages: Passages,
  ) {}

  onModuleDestroy(): void {
    this.stopped = true;
  }

  async find(query: string, limit: number, asking: Asking): Promise<{ hits: Hit[]; note?: string | undefined }> {
    const notes: string[] = [];
    if (!(await inTime((this.indexing ??= this.index().finally(() => (this.indexing = undefined))))))
      notes.push('The latest runs are still being indexed.');
    // Several may be of one run.
    const wanted = limit * 5;
    const byWords = await this.passages.matching(query, wanted, asking);
    const byMeaning = await this.nearest(query, wanted, asking, notes).catch((error: unknown): number[] => {
      if (!(error instanceof OrchestratorError)) throw error;
      notes.push(`Only words were searched: ${error.message} ${error.problem.nextStep}`);
      return [];
    });
    const score = (id: number): number =>
      [byWords, byMeaning].reduce(
        (sum, ids) =>
          sum + (ids.includes(id) ? 1 / (fusionOffset + ids.indexOf(id) + Number(ids === byMeaning) / 2) : 0),
        0,
      );
    const found = (await this.passages.read([...byWords, ...byMeaning])).sort((a, b) => score(b.id) - score(a.id));
    const best = [...Map.groupBy(found, ({ runId }) => runId).values()].flatMap(([first]) => first ?? []);
    const hits = best.slice(0, limit).map(({ id, text, createdAt, ...run }): Hit => ({
      ...run,
      createdAt: createdAt.toISOString(),
      passage: text,
      excerpt: excerptOf(text, query),
      by: !byWords.includes(id) ? 'meaning' : byMeaning.includes(id) ? 'both' : 'words',
    }));
    return { hits, note: notes.join(' ') || undefined };
  }

  private async index(): Promise<void> {
    while (!this.stopped && (await this.passages.catchUp())) await setImmediate();
  }

  private async nearest(query: string, limit: number, asking: Asking, notes: string[]): Promise<number[]> {
    const model = await this.embedder.model();
    if (!model || (asking.isLocalOnly && !model.keepsPrivate)) return [];
    const [wanted] = await model.embed([query], { caller: callerKey(asking.caller), localOnly: asking.isLocalOnly });
    if (!(await inTime((this.embedding ??= this.embedAll(model).finally(() => (this.embedding = undefined))))))
      notes.push('Older runs are still being indexed by meaning.');
    const scored: { id: number; nearness: number }[] = [];
    while (wanted && scored.length < embeddedPassages) {
      const page = await this.passages.vectors(
        model.name,
        scored.at(-1)?.id ?? Number.MAX_SAFE_INTEGER,
        vectorsAtOnce,
        asking,
      );
      scored.push(...page.map(({ id, vector }) => ({ id, nearness: similarity(wanted, vector) })));
      if (page.length < vectorsAtOnce) break;
      await setImmediate();
    }
    // Everything is somewhat near, and how near depends on the model, so the best sets the bar.
    const bar = nearEnough * scored.reduce((best, { nearness }) => Math.max(best, nearness), 0);
    return scored
      .filter(({ nearness }) => nearness > bar)
      .sort((a, b) => b.nearness - a.nearness)
      .slice(0, limit)
      .map(({ id }) => id);
  }

  private async embedAll(model: EmbeddingModel): Promise<void> {
    const { name, keepsPrivate } = model;
    while (!this.stopped) {
      const batch = await this.passages.unembedded(name, keepsPrivate, embeddedPassages, batchSize);
      if (batch.length === 0) return;
      const vectors = await model.embed(
        batch.map(({ text }) => text),
        { caller: 'owner', localOnly: keepsPrivate },
      );
      await this.passages.saveVectors(
        name,
        vectors.map((vector, index) => ({ id: batch[index]?.id ?? 0, vector })),
      );
    }
  }
}

function inTime(work: Promise<void>): Promise<boolean> {
  return Promise.race([work.then(() => true), sleep(patienceMs, false, { ref: false })]);
}

function excerptOf(passage: string, query: string): string {
  const text = passage.replaceAll(markdownMarks, '').replaceAll(/\s+/g, ' ');
  const places = wordsOf(query).map((word) => text.toLowerCase().indexOf(word.toLowerCase().slice(0, 6)));
  const first = places.find((place) => place >= 0) ?? 0;
  const start = first < excerptLength / 3 ? 0 : text.lastIndexOf(' ', first - excerptLength / 4) + 1 || first;
  const end = start + excerptLength;
  return `${start > 0 ? '…' : ''}${text.slice(start, end).toWellFormed()}${end < text.length ? '…' : ''}`;
}
