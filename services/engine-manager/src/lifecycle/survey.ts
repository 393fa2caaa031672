import { Injectable } from '@nestjs/common';
import { SettingsFeed } from '@orchestrator/common';
import { type EngineKind, engineTitles, host, type Serving, type Support } from '@orchestrator/proto';
import { dockerAnswers, hasImage } from '../docker.ts';
import { modelServers } from '../drivers/model-servers.ts';
import { importPrefix } from '../drivers/ollama-import.ts';
import { recipes } from '../drivers/recipes.ts';
import { HostRunner } from '../runners/host-runner.ts';
import type { Loaded } from './loaded.ts';
import { Memory } from './memory.ts';
import { chooseRuntime } from './support.ts';

function newestScalerFirst(a: string, b: string): number {
  return (
    Number(b.includes('llm-scaler')) - Number(a.includes('llm-scaler')) || b.localeCompare(a, 'en', { numeric: true })
  );
}

/** Finds out whether and how each engine can run here. */
@Injectable()
export class Survey {
  constructor(
    private readonly memory: Memory,
    private readonly onHost: HostRunner,
    private readonly settings: SettingsFeed<'engine-manager'>,
  ) {}

  async of(
    engine: EngineKind,
    wanted: Pick<Serving, 'runtime' | 'image'>,
    ourOllama: Loaded | undefined,
  ): Promise<Support> {
    const settings = await this.settings.current();
    if (engine === 'ollama' || engine === 'lmstudio') {
      const ours = engine === 'ollama' && ourOllama?.state.phase === 'running' ? ourOllama : undefined;
      for (const origin of new Set(
        ours ? [ours.origin] : settings.ownServers[engine].map((url) => new URL(url).origin),
      )) {
        const kept = (await modelServers[engine].models(origin))?.filter(({ name }) => !name.startsWith(importPrefix));
        const note = `${ours ? '' : 'Your own '}${engineTitles[engine]} is running at ${origin}.`;
        if (kept)
          return {
            engine,
            usable: true,
            origin,
            note,
            runtime: ours?.state.runsIn,
            models: kept.map((model) => ({ ...model, id: `${engine}:${model.name}` })),
          };
      }
    }
    const [hardware, onHost, docker] = await Promise.all([
      this.memory.hardware(),
      this.onHost.call(host.survey, {}).catch(() => undefined),
      dockerAnswers(),
    ]);
    const vendor = hardware.gpus[0]?.vendor;
    const intels =
      engine === 'vllm' && vendor === 'intel'
        ? hardware.intelDocker.images
            .map(({ ref }) => ref)
            .sort(newestScalerFirst)
            .at(0)
        : undefined;
    const image =
      engine === 'lmstudio'
        ? undefined
        : (wanted.image ?? settings.images[engine] ?? intels ?? recipes[engine].image?.(vendor));
    const found = {
      hardware,
      docker,
      image,
      onHost: onHost !== undefined,
      installed: onHost?.installed.includes(engine) ?? false,
      hasImage: docker && image !== undefined && (await hasImage(image)),
    };
    const compiled =
      engine === 'lateinfer' ? (onHost?.compiled ?? []).filter(({ hasIr }) => hasIr || vendor !== 'intel') : [];
    return {
      engine,
      ...chooseRuntime(engine, found, wanted.image ? 'docker' : wanted.runtime),
      models: compiled.map(({ model, weightsMiB }) => ({ id: `lateinfer:${model}`, name: model, weightsMiB })),
    };
  }
}
