import { Injectable } from '@nestjs/common';
import { SettingsFeed } from '@orchestrator/common';
import { Backends } from '../backends/backends.ts';
import { ModelCalls, type Terms } from '../calls/model-calls.ts';

const patienceMs = 120_000;
export const batchSize = 32;

/** Of length 1, in steps of 1/127 of its largest part. A quarter of the bytes, and the order of results hardly changes. */
export type Vector = Int8Array;

export interface EmbeddingModel {
  /** Vectors of different models cannot be compared. */
  name: string;
  keepsPrivate: boolean;
  embed(texts: string[], terms: Terms): Promise<Vector[]>;
}

@Injectable()
export class Embedder {
  constructor(
    private readonly backends: Backends,
    private readonly calls: ModelCalls,
    private readonly settings: SettingsFeed<'router'>,
  ) {}

  /** Undefined if none is configured. */
  async model(): Promise<EmbeddingModel | undefined> {
    const { embedding } = await this.settings.current();
    if (!embedding) return undefined;
    const backend = await this.backends.get(embedding.backend);
    const model = embedding.model ?? backend.settings.model;
    return {
      name: `${embedding.backend} ${model}`,
      keepsPrivate: await backend.keepsPrivate(model),
      embed: async (texts, terms) =>
        (
          await this.calls.embed(embedding.backend, { model, texts, signal: AbortSignal.timeout(patienceMs) }, terms)
        ).map(quantised),
    };
  }
}

function quantised(values: number[]): Vector {
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), Number.MIN_VALUE);
  return Int8Array.from(values, (value) => Math.round((value / largest) * 127));
}

/** The cosine of their angle. */
export function similarity(a: Vector, b: Vector): number {
  let [product, aSquares, bSquares] = [0, 0, 0];
  for (let index = 0; index < a.length; index++) {
    const x = a[index] as number;
    const y = b[index] ?? 0;
    product += x * y;
    aSquares += x * x;
    bSquares += y * y;
  }
  return product / (Math.sqrt(aSquares * bSquares) || 1);
}
