import { hash, randomBytes } from 'node:crypto';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import {
  type EngineKind,
  engineTitles,
  MiB,
  OrchestratorError,
  type ProcessState,
  type Runtime,
  sizeInWords,
  toProblem,
} from '@orchestrator/proto';
import getPort, { clearLockedPorts, portNumbers } from 'get-port';
import { hasImage, pullImage } from '../docker.ts';
import type { Loaded } from '../lifecycle/loaded.ts';
import { ContainerRunner } from '../runners/container-runner.ts';
import { HostRunner } from '../runners/host-runner.ts';
import type { Runner } from '../runners/runner.ts';
import { peek } from './engine-api.ts';
import { explainExit } from './explain-exit.ts';
import type { Recipe, Setting } from './recipe.ts';
import { recipes } from './recipes.ts';

const loadPatienceMs = 30 * 60_000;
/** Where the user's own vLLM, late-infer and llama-server would be. */
const leftFree = [8000, 8010, 8080];

/** A backend's id may be any text, and this names files and containers. */
function processIdOf(backend: string): string {
  return /^[a-z\d][a-z\d-]{0,80}$/.test(backend) ? backend : `engine-${hash('sha256', backend).slice(0, 12)}`;
}

/** Runs an engine's server, on the host or in a container, until it is healthy. */
@Injectable()
export class ServerProcesses {
  private readonly runners: Record<Runtime, Runner>;

  constructor(
    onHost: HostRunner,
    private readonly containers: ContainerRunner,
  ) {
    this.runners = { host: onHost, docker: containers };
  }

  async fetchImage(loaded: Loaded, image: string): Promise<void> {
    if (await hasImage(image)) return;
    const say = (bytes: number): void => loaded.report('downloading', `Pulling ${image}: ${sizeInWords(bytes / MiB)}`);
    say(0);
    await pullImage(image, loaded.signal, say).catch((error: unknown) => {
      throw new OrchestratorError(
        'backend_failed',
        `${image} could not be pulled: ${(error as Error).message.trim()}.`,
        'Check the network and the name, then start it again.',
      );
    });
  }

  /** `save` is called once the process can be found again, and before it is started. */
  async launch(
    loaded: Loaded,
    given: Pick<Setting, 'weights' | 'metadata' | 'fit' | 'cards' | 'image'>,
    save: () => Promise<void>,
  ): Promise<void> {
    const { serving } = loaded;
    const { engine } = serving;
    const { image, weights, cards } = given;
    const recipe = recipeOf(engine);
    const port = await freePort([serving.port, recipe.usualPort]);
    const ownNetwork = image !== undefined && (recipe.needsOwnNetwork ?? process.platform !== 'linux');
    const apiKey = randomBytes(24).toString('base64url');
    const { args, env, ...inContainer } = recipe.command({
      ...given,
      serving,
      port,
      apiKey,
      bind: ownNetwork ? '0.0.0.0' : '127.0.0.1',
    });
    const id = processIdOf(serving.backend);
    loaded.update({
      port,
      apiKey: recipe.takesKey ? apiKey : undefined,
      runsIn: image ? 'docker' : 'host',
      image,
      containerName: image && this.containers.nameOf(id),
    });
    await save();
    const weightsDir = weights && (weights.format === 'gguf' ? dirname(weights.dest) : weights.dest);
    const container = image
      ? { image, weightsDir, publishedPort: ownNetwork ? port : undefined, ...inContainer }
      : undefined;
    await this.runnerOf(loaded)?.launch(id, { engine, args, env, cards, ...(container && { container }) });
  }

  async untilHealthy(loaded: Loaded): Promise<void> {
    const { engine } = loaded.serving;
    const since = Date.now();
    for (;;) {
      const healthy = await this.answers(loaded);
      // After the answer, which on a port that was taken comes from another program.
      const { alive, pid } = await this.inspect(loaded, false);
      if (!alive) throw await this.whyEnded(loaded);
      loaded.update({ pid });
      if (healthy) return;
      const waitedMs = Date.now() - since;
      if (waitedMs > loadPatienceMs)
        throw new OrchestratorError(
          'backend_failed',
          `${engineTitles[engine]} was not ready after ${String(loadPatienceMs / 60_000)} minutes.`,
          'Its log has more.',
        );
      await sleep(Math.min(500, 25 + waitedMs / 20), undefined, { signal: loaded.signal });
    }
  }

  async answers({ origin, serving }: Loaded): Promise<boolean> {
    return (await peek(origin + recipeOf(serving.engine).healthPath)) !== undefined;
  }

  /** If its runner is away as well, that is the reason. */
  whyEnded(loaded: Loaded): Promise<unknown> {
    return this.inspect(loaded, true).then(
      (state) => explainExit(engineTitles[loaded.serving.engine], state),
      (error: unknown) => error,
    );
  }

  async inspect(loaded: Loaded, withLog: boolean): Promise<ProcessState> {
    return (
      (await this.runnerOf(loaded)?.inspect(processIdOf(loaded.serving.backend), withLog)) ?? { alive: false, log: '' }
    );
  }

  async stop(loaded: Loaded): Promise<void> {
    await this.runnerOf(loaded)
      ?.stop(processIdOf(loaded.serving.backend))
      .catch(async (error: unknown) => {
        // `host` and Docker end their engines as they go.
        if (toProblem(error).code !== 'unavailable' || (await this.answers(loaded))) throw error;
      });
  }

  private runnerOf({ state: { runsIn } }: Loaded): Runner | undefined {
    return runsIn && this.runners[runsIn];
  }
}

function recipeOf(engine: EngineKind): Recipe {
  if (engine === 'lmstudio') throw new TypeError('LM Studio is never ours to run');
  return recipes[engine];
}

/** In a random order, so that two stacks rarely want the same. */
async function freePort(preferred: (number | undefined)[]): Promise<number> {
  const range = [...portNumbers(8000, 8099)].filter((port) => !leftFree.includes(port));
  const first = Math.floor(Math.random() * range.length);
  const wanted = [...preferred.filter((port) => port !== undefined), ...range.slice(first), ...range.slice(0, first)];
  // The library keeps a port that it has given out from being given again for a while, and loads take turns anyway.
  clearLockedPorts();
  const port = await getPort({ host: '127.0.0.1', port: wanted });
  if (wanted.includes(port)) return port;
  throw new OrchestratorError(
    'conflict',
    'Every port from 8000 to 8099 is taken.',
    'Stop a model, or another program.',
  );
}
