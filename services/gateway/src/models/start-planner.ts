import { isAbsolute, parse, relative, resolve, sep } from 'node:path';
import { Injectable } from '@nestjs/common';
import { Bus, ServiceContext } from '@orchestrator/common';
import {
  type ActionOf,
  type Caller,
  type EngineKind,
  engines,
  engineTitles,
  type Input,
  type Model,
  ollamaServerId,
  type Operations,
  operations,
  OrchestratorError,
  type Serving,
  store,
  type Support,
} from '@orchestrator/proto';
import { Settings } from '../settings/settings.ts';
import { canRun, engineFor, requireUsable } from './choose-engine.ts';
import { ModelListings } from './model-listings.ts';
import { isUp } from './model-rows.ts';

export type StartWish = Partial<Input<Operations['start_model']>> & { model_id: string };
type Source = Pick<Serving, 'engine' | 'model' | 'weights'> & {
  name: string;
  download?: ActionOf<'download'> | undefined;
};

export function ownersAlone(what: string): OrchestratorError {
  return new OrchestratorError('forbidden', `Only the owner may ${what}.`, 'Ask the owner to do it.');
}

/** Turns a wish to run a model into the exact start, with all that it would fetch. */
@Injectable()
export class StartPlanner {
  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly listings: ModelListings,
    private readonly settings: Settings,
  ) {}

  async plan(wish: StartWish, caller: Caller): Promise<ActionOf<'start'>> {
    if (caller.role !== 'owner' && wish.image) throw ownersAlone('name an image');
    if (caller.role !== 'owner' && wish.trust_remote_code) throw ownersAlone("let a model's own code run");
    const { served } = this.settings.shares['engine-manager'];
    const named = served.find(({ backend }) => backend === wish.model_id);
    const { runtime = named?.runtime, image = named?.image } = wish;
    const support = await this.bus.call(engines.support, { runtime, image });
    const { name, download, ...source } = named
      ? { ...named, name: '', download: undefined }
      : await this.sourceOf(wish, support, caller);
    const instances = await this.bus.call(engines.instances, {});
    // One that is on its way is not yet in the config.
    const added =
      named ??
      [...served, ...instances].find(
        ({ engine, model, weights }) =>
          engine === source.engine && (weights ?? model) === (source.weights ?? source.model),
      );
    const inConfig = served.find(({ backend }) => backend === added?.backend);
    const serving: Serving = {
      ...source,
      backend:
        added?.backend ??
        (wish.model_id === ollamaServerId ? ollamaServerId : this.freeId(source.engine, name, instances)),
      runtime: runtime ?? inConfig?.runtime,
      image: image ?? inConfig?.image,
      port: wish.port ?? added?.port ?? this.usualPort(source.engine),
      contextTokens: wish.context_tokens ?? added?.contextTokens,
      useAllGpus: wish.use_all_gpus ?? added?.useAllGpus,
      quantization: wish.quantization ?? added?.quantization,
      trustRemoteCode: wish.trust_remote_code ?? added?.trustRemoteCode,
    };
    const { engine } = serving;
    const { fetches, image: wouldUse } = requireUsable(support, engine);
    const { gpus } = await this.bus.call(operations.list_hardware, {});
    const build =
      fetches === 'build' && (engine === 'llamacpp' || engine === 'ollama')
        ? await this.bus.call(store.planEngine, { engine, vendor: gpus[0]?.vendor })
        : undefined;
    const others = instances.filter(
      (other) => other.engine === engine && isUp(other) && ![serving.backend, ollamaServerId].includes(other.backend),
    );
    return {
      kind: 'start',
      serving,
      replaces: wish.replace ? others.map(({ backend }) => backend) : [],
      fetches: [download, build].filter((fetch) => fetch !== undefined),
      pullsImage: fetches === 'image' ? wouldUse : undefined,
    };
  }

  private async sourceOf(wish: StartWish, support: Support[], caller: Caller): Promise<Source> {
    const { model_id: id } = wish;
    if (id === ollamaServerId) return { engine: 'ollama', model: '', name: '' };
    const [, prefix, kept = id] = /^(ollama|lmstudio|lateinfer):(.+)$/.exec(id) ?? [];
    const keeper =
      (prefix as EngineKind | undefined) ??
      (wish.engine === 'lateinfer' || wish.engine === 'lmstudio' ? wish.engine : undefined);
    if (keeper) return keptBy(requireUsable(support, keeper), kept);

    const { model, action: download } = isAbsolute(id)
      ? { model: await this.fileAt(id, caller), action: undefined }
      : await this.fitting(wish, support);
    const engine = wish.engine ?? engineFor(support, model);
    if (!canRun(engine, model))
      throw new OrchestratorError(
        'invalid_input',
        `${engineTitles[engine]} cannot run ${model.name}, which is ${model.quantization ?? ''} ${model.format}.`.replace(
          '  ',
          ' ',
        ),
        `Start it on ${engineTitles[engineFor(support, model)]}.`,
      );
    // The id that it has in the store, or will have.
    const weights = download
      ? relative(this.context.layout.modelsDir, model.dest)
          .replaceAll(sep, '/')
          .replace(/-\d{5}-of-\d+(?=\.gguf$)/i, '')
      : model.id;
    const name = model.format === 'gguf' ? parse(weights).name : (model.hfRepo ?? model.name);
    return { engine, model: name, name: name.replace(/.*\//, ''), weights, download };
  }

  /** Refuses what is too big before anything is downloaded, and takes a smaller quantisation if none was named. */
  private async fitting(
    { model_id, engine, context_tokens }: StartWish,
    support: Support[],
  ): Promise<{ model: Model; action?: ActionOf<'download'> | undefined }> {
    if (engine) requireUsable(support, engine);
    const { model, verdict, reason, longestContext, bestQuantization, variants } = await this.listings.fit(
      { model_id, engine, context_tokens },
      support,
    );
    const smaller =
      model.downloaded || model_id.includes(':')
        ? undefined
        : variants.find(({ quantization }) => quantization === bestQuantization);
    if (verdict === 'too_big' && !smaller)
      throw new OrchestratorError(
        'too_large',
        reason,
        longestContext > 0 ? `A context of ${String(longestContext)} tokens would fit.` : 'Pick a smaller model.',
      );
    return model.downloaded
      ? { model }
      : this.bus.call(store.plan, { modelId: (smaller ?? model).id, format: model.format });
  }

  private async fileAt(path: string, caller: Caller): Promise<Model> {
    const stored = (await this.bus.call(store.list, {})).stored.find(({ model }) => model.dest === resolve(path));
    if (stored) return stored.model;
    if (caller.role !== 'owner') throw ownersAlone('run a file that is not in the model store');
    return { ...(await this.bus.call(store.describeFile, { path })).model, id: resolve(path) };
  }

  /** An Ollama that we start goes where the user's own would be, so that `ollama pull` finds it. */
  private usualPort(engine: EngineKind): number | undefined {
    const [address] = engine === 'ollama' ? this.settings.shares['engine-manager'].ownServers.ollama : [];
    return address ? Number(new URL(address).port) : undefined;
  }

  private freeId(engine: EngineKind, name: string, instances: Serving[]): string {
    const slug = name
      .toLowerCase()
      .replace(/:latest$/, '')
      .replaceAll('.', '')
      .replaceAll(/[^a-z\d]+/g, '-')
      .slice(0, 40)
      .replaceAll(/^-|-$/g, '');
    const wanted = `${engine}-${slug || 'model'}`;
    const taken = new Set([
      ollamaServerId,
      ...instances.map(({ backend }) => backend),
      ...this.settings.shares.router.backends.map(({ id }) => id),
    ]);
    let id = wanted;
    for (let count = 2; taken.has(id); count++) id = `${wanted}-${String(count)}`;
    return id;
  }
}

/** late-infer fetches a model by itself. An Ollama that is not running cannot say what it has. */
function keptBy({ engine, origin, models }: Support, given: string): Source {
  if (!/^\w[\w./:@-]{0,200}$/.test(given))
    throw new OrchestratorError(
      'invalid_input',
      `${given.slice(0, 200)} is not the name of a model.`,
      'Pick one from list_engines.',
    );
  const model = origin ? models.find(({ name }) => name === given || name === `${given}:latest`)?.name : given;
  if (model) return { engine, model, name: model.replace(/.*\//, '') };
  throw new OrchestratorError(
    'not_found',
    `${engineTitles[engine]} does not have ${given}.`,
    engine === 'ollama' ? `Download ollama:${given} first.` : 'Download it there first.',
  );
}
