import { Injectable } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import {
  type EngineKind,
  engines,
  engineTitles,
  type Input,
  type Instance,
  type Model,
  type ModelMetadata,
  type ModelRow,
  type Operations,
  operations,
  OrchestratorError,
  type Output,
  store,
  type Support,
} from '@orchestrator/proto';
import { Settings } from '../settings/settings.ts';
import { canRun, engineFor, formatFor, preferredEngine, supportOf } from './choose-engine.ts';
import { bestFirst, rowOf, vllmStatusOf } from './model-rows.ts';

const mostRecommended = 5;
const usualQuantization = 'Q4_K_M';
/** What late-infer can serve: with Candle, and on Intel with OpenVINO. */
const lateInferTypes = {
  candle: /^(qwen2|gemma4(_text)?)$/,
  intel: /^(qwen[23]|llama|mistral|phi3?|granite|gemma2?|gemma3_text|olmo)$/,
};

type Described = { model: Model; metadata?: ModelMetadata | undefined };

/** Joins what model-downloader knows of models with what engine-manager knows of this computer. */
@Injectable()
export class ModelListings {
  constructor(
    private readonly bus: Bus,
    private readonly settings: Settings,
  ) {}

  async engines(): Promise<Output<Operations['list_engines']>> {
    const [hardware, instances, support, compiles] = await Promise.all([
      this.bus.call(operations.list_hardware, {}),
      this.bus.call(engines.instances, {}),
      this.bus.call(engines.support, {}),
      this.bus.call(engines.compiles, {}),
    ]);
    return { hardware, instances, engines: support, compiles };
  }

  async local({ engine }: Input<Operations['list_local_models']>): Promise<Output<Operations['list_local_models']>> {
    const [{ hardware, instances, engines: support }, { modelsDir, hfTokenSet, stored, catalog }, jobs] =
      await Promise.all([this.engines(), this.bus.call(store.list, {}), this.bus.call(store.downloads, {})]);
    const [here, listed] = await Promise.all([
      this.rows(stored, (model) => (engine && canRun(engine, model) ? engine : engineFor(support, model)), instances),
      this.catalogRows(catalog, engine ?? preferredEngine(support), instances),
    ]);
    const hasCursorCloud = this.settings.shares.router.backends.some(
      ({ cursorRuntime, apiKey }) => cursorRuntime === 'cloud' && apiKey,
    );
    return {
      ...{ hardware, modelsDir, hfTokenSet, jobs },
      models: [...here, ...listed.filter(({ downloaded }) => !downloaded)],
      recommended: listed.filter(({ fits }) => fits).slice(0, mostRecommended),
      vllm: vllmStatusOf(instances, supportOf(support, 'vllm')),
      cloudCursor: { ready: hasCursorCloud },
      intelDocker: hardware.intelDocker,
      preferredRuntime: hardware.preferredRuntime,
    };
  }

  async recommended({
    engine,
  }: Input<Operations['recommend_local_models']>): Promise<Output<Operations['recommend_local_models']>> {
    const [{ hardware, instances, engines: support }, { catalog }] = await Promise.all([
      this.engines(),
      this.bus.call(store.list, {}),
    ]);
    return {
      hardware,
      constrained: hardware.constrained,
      recommendations: await this.catalogRows(catalog, engine ?? preferredEngine(support), instances),
    };
  }

  async hub({ q, engine }: Input<Operations['list_hub_models']>): Promise<Output<Operations['list_hub_models']>> {
    const [{ hardware, instances }, { found, offline }] = await Promise.all([
      this.engines(),
      this.bus.call(store.search, { q, format: formatFor(engine) }),
    ]);
    const servable = lateInferTypes[hardware.gpus[0]?.vendor === 'intel' ? 'intel' : 'candle'];
    const models = (await this.rows(found, () => engine, instances))
      .map((row, index) => ({
        ...row,
        sizeMiB: row.weightsMiB,
        vramMaxMiB: row.vramNeededMiB,
        loadable: engine !== 'lateinfer' || (servable.test(found[index]?.modelType ?? '') && !row.quantization),
      }))
      .sort((a, b) => Number(b.loadable) - Number(a.loadable) || Number(a.gated) - Number(b.gated));
    return {
      models,
      groups: [...Map.groupBy(models, ({ family }) => family ?? 'Other')].map(([family, rows]) => ({
        family,
        ids: rows.map(({ id }) => id),
      })),
      defaultId: models.find(({ loadable, gated, fits }) => loadable && !gated && fits !== false)?.id,
      budgetMiB: hardware.vramMiB || hardware.ramMiB,
      hint: offline
        ? 'Hugging Face could not be searched, so these are from the catalog.'
        : `These are for ${engineTitles[engine]}.`,
      offline,
      usedFallback: offline,
    };
  }

  async fit(
    { model_id: modelId, engine, context_tokens: contextTokens }: Input<Operations['fit_model']>,
    support?: Support[],
  ): Promise<Output<Operations['fit_model']>> {
    const here = support ?? (await this.bus.call(engines.support, {}));
    const { model, metadata, variants } = await this.describe(modelId, engine, here);
    const [fit] = await this.bus.call(engines.judge, {
      wishes: [
        {
          id: model.id,
          metadata,
          variants,
          contextTokens,
          engine: engine ?? engineFor(here, model),
          ...(metadata.source === 'config' &&
            model.format === 'gguf' && { quantization: model.quantization ?? usualQuantization }),
        },
      ],
    });
    if (typeof fit !== 'object') throw new OrchestratorError('invalid_input', fit ?? '', 'Pick another model.');
    return { ...fit, model, variants };
  }

  /** In the format that the engine likes best, if the name stands for one of those. */
  private async describe(
    modelId: string,
    engine: EngineKind | undefined,
    support: Support[],
  ): Promise<Output<typeof store.describe>> {
    // Ollama takes either, so a repository that is named is the one meant.
    const format =
      engine === 'ollama' && modelId.includes('/') ? undefined : formatFor(engine ?? preferredEngine(support));
    const stored = engine
      ? undefined
      : (await this.bus.call(store.list, {})).stored.find(({ model }) => [model.id, model.hfRepo].includes(modelId));
    return this.bus
      .call(store.describe, { modelId, format: stored?.model.format ?? format })
      .catch((error: unknown) => {
        // A catalog model whose GGUF cannot be had is not swapped for weights three times the size.
        const isAbsent =
          error instanceof OrchestratorError &&
          (error.problem.code === 'invalid_input' || (error.problem.code === 'not_found' && modelId.includes('/')));
        if (!isAbsent || (engine !== undefined && engine !== 'ollama')) throw error;
        return this.bus.call(store.describe, { modelId });
      });
  }

  /** For an engine that takes GGUFs, each is judged by its usual quantisation. */
  private async catalogRows(catalog: Described[], engine: EngineKind, instances: Instance[]): Promise<ModelRow[]> {
    const engineOf = (model: Model): EngineKind => (model.quantization ? 'vllm' : engine);
    return (
      await this.rows(catalog, engineOf, instances, formatFor(engine) === 'gguf' ? usualQuantization : undefined)
    ).sort(bestFirst);
  }

  private async rows(
    models: Described[],
    engineOf: (model: Model) => EngineKind,
    instances: Instance[],
    quantization?: string,
  ): Promise<ModelRow[]> {
    const wishes = models.flatMap(({ model, metadata }) => {
      const asked =
        model.format === 'gguf' && metadata?.source === 'config'
          ? (model.quantization ?? usualQuantization)
          : model.quantization
            ? undefined
            : quantization;
      return metadata ? { id: model.id, metadata, engine: engineOf(model), quantization: asked } : [];
    });
    const fits = await this.bus.call(engines.judge, { wishes });
    return models.map(({ model }) =>
      rowOf(model, engineOf(model), fits[wishes.findIndex(({ id }) => id === model.id)], instances),
    );
  }
}
