import { MiB, ollamaServerId, type Serving } from '@orchestrator/proto';
import * as z from 'zod';
import { peek, tell } from './engine-api.ts';

/** A server that holds several models, and loads and unloads them when asked. */
export interface ModelServer {
  /** Undefined if no such server answers there. */
  models(origin: string): Promise<{ name: string; weightsMiB: number }[] | undefined>;
  load(origin: string, model: string, contextTokens: number | undefined, signal: AbortSignal): Promise<void>;
  /** Undefined if it is not loaded. */
  memoryOf(origin: string, model: string): Promise<{ totalMiB: number; gpuMiB: number | undefined } | undefined>;
  unload(origin: string, model: string): Promise<void>;
}

const inMiB = (bytes: number): number => Math.ceil(bytes / MiB);
const ollamaList = z.object({
  models: z
    .array(
      z.object({
        name: z.string(),
        size: z.number(),
        size_vram: z.number().optional(),
        remote_host: z.string().optional(),
      }),
    )
    .nullable(),
});

function withTag(model: string): string {
  return /:[^/]*$/.test(model) ? model : `${model}:latest`;
}

const ollama: ModelServer = {
  async models(origin) {
    const { data } = ollamaList.safeParse(await peek(`${origin}/api/tags`));
    return (
      data &&
      (data.models ?? [])
        .filter((model) => !model.remote_host)
        .map(({ name, size }) => ({ name, weightsMiB: inMiB(size) }))
    );
  },
  load: (origin, model, num_ctx, signal) =>
    tell('Ollama', `${origin}/api/generate`, {
      signal,
      json: { model, stream: false, keep_alive: -1, options: { num_ctx } },
    }),
  async memoryOf(origin, model) {
    const loaded = ollamaList
      .safeParse(await peek(`${origin}/api/ps`))
      .data?.models?.find(({ name }) => name.toLowerCase() === withTag(model).toLowerCase());
    return loaded && { totalMiB: inMiB(loaded.size), gpuMiB: inMiB(loaded.size_vram ?? 0) };
  },
  unload: (origin, model) =>
    tell('Ollama', `${origin}/api/generate`, {
      signal: AbortSignal.timeout(20_000),
      json: { model, stream: false, keep_alive: 0 },
    }),
};

const lmStudioList = z.object({
  models: z.array(
    z.object({
      type: z.string(),
      key: z.string(),
      size_bytes: z.number(),
      loaded_instances: z.array(z.object({ id: z.string() })),
    }),
  ),
});

async function inLmStudio(origin: string): Promise<z.infer<typeof lmStudioList>['models'] | undefined> {
  return lmStudioList
    .safeParse(await peek(`${origin}/api/v1/models`))
    .data?.models.filter(({ type }) => type === 'llm');
}

const lmstudio: ModelServer = {
  models: async (origin) =>
    (await inLmStudio(origin))?.map(({ key, size_bytes }) => ({ name: key, weightsMiB: inMiB(size_bytes) })),
  load: (origin, model, context_length, signal) =>
    tell('LM Studio', `${origin}/api/v1/models/load`, { signal, json: { model, context_length } }),
  async memoryOf(origin, model) {
    const loaded = (await inLmStudio(origin))?.find(
      ({ key, loaded_instances }) => key === model && loaded_instances.length > 0,
    );
    return loaded && { totalMiB: inMiB(loaded.size_bytes), gpuMiB: undefined };
  },
  async unload(origin, model) {
    for (const { id } of (await inLmStudio(origin))?.find(({ key }) => key === model)?.loaded_instances ?? []) {
      await tell('LM Studio', `${origin}/api/v1/models/unload`, {
        signal: AbortSignal.timeout(20_000),
        json: { instance_id: id },
      });
    }
  },
};

export const modelServers = { ollama, lmstudio };

/** Undefined for a model that has a process of its own. */
export function modelServerOf({ backend, engine }: Serving): ModelServer | undefined {
  return backend !== ollamaServerId && (engine === 'ollama' || engine === 'lmstudio')
    ? modelServers[engine]
    : undefined;
}
