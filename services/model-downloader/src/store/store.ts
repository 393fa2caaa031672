import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { ServiceContext } from '@orchestrator/common';
import type { Model, ModelMetadata } from '@orchestrator/proto';
import { catalogFacts } from '../catalog/catalog.ts';
import { JobStore } from '../jobs/job.store.ts';
import { configName, quantizationOf } from './config-json.ts';
import { deleteModel } from './delete-model.ts';
import { groupModels, isGguf } from './group-models.ts';
import { HeaderCache } from './header-cache.ts';
import { readLocalFolder } from './local-metadata.ts';
import { measure, scanStore } from './scan-store.ts';

/** A listing does not wait longer for headers that were never read. The next one has them. */
const headersWaitMs = 5000;

export interface Described {
  model: Model;
  metadata?: ModelMetadata | undefined;
}

/** The models on disk. */
@Injectable()
export class Store {
  readonly modelsDir: string;
  private readonly headers: HeaderCache;

  constructor(
    { layout, dataDir }: ServiceContext,
    private readonly jobs: JobStore,
  ) {
    this.modelsDir = layout.modelsDir;
    this.headers = new HeaderCache(join(dataDir, 'headers'));
  }

  async models(): Promise<Model[]> {
    const scanned = groupModels(this.modelsDir, await scanStore(this.modelsDir));
    const byDest = new Map(scanned.map((model) => [model.dest, model]));
    for (const { dest: folder, files, hfRepo } of await this.jobs.placedElsewhere()) {
      const weights = files.filter((path) => isGguf(path) || path.endsWith('.safetensors'));
      for (const model of groupModels(folder, await measure(folder, weights))) {
        const id = byDest.get(model.dest)?.id ?? model.dest;
        byDest.set(model.dest, { ...model, id, hfRepo, name: model.format === 'gguf' ? model.name : hfRepo });
      }
    }
    return Promise.all([...byDest.values()].map(completed));
  }

  metadata({ format, dest }: Pick<Model, 'format' | 'dest'>): Promise<ModelMetadata> {
    return format === 'gguf' ? this.headers.read(dest) : readLocalFolder(dest);
  }

  async described(): Promise<Described[]> {
    const described = (await this.models()).map((model): Described => ({ model }));
    const readAll = async (): Promise<void> => {
      for (const each of described) each.metadata = await this.metadata(each.model).catch(() => undefined);
    };
    await Promise.race([readAll(), sleep(headersWaitMs, undefined, { ref: false })]);
    return described;
  }

  async delete(dest: string): Promise<void> {
    await deleteModel(this.modelsDir, dest, await this.models());
    await this.headers.forget(dest);
  }
}

/** A download names config.json last, so a folder without one is not whole. */
async function completed(scanned: Model): Promise<Model> {
  const model = { ...scanned, ...catalogFacts(scanned.hfRepo) };
  if (model.format === 'gguf') return model;
  if ((await measure(model.dest, [configName])).length === 0) return { ...model, downloaded: false };
  const metadata = await readLocalFolder(model.dest).catch(() => undefined);
  return { ...model, quantization: metadata?.source === 'config' ? quantizationOf(metadata.config) : undefined };
}
