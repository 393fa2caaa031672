import { type Fit, type ModelMetadata, OrchestratorError } from '@orchestrator/proto';
import { MiB, sum } from './arithmetic.ts';
import type { Placement } from './engines/engine.ts';
import { engines } from './engines/engines.ts';
import { type Model, modelOf } from './model/model.ts';
import { Placer } from './placer.ts';
import { reasonFor } from './reason.ts';
import type { Room, Wish } from './wish.ts';

const chosenContext = { least: 4096, most: 16_384 };

export function judgeFit(metadata: ModelMetadata, wish: Wish, room: Room): Fit {
  checkWish(wish);
  const model = modelOf(metadata, wish);
  const { trainedContext } = model;
  const placer = new Placer(engines[wish.engine], model, wish, room);
  const longestContext = placer.longestContext();
  const contextTokens =
    wish.contextTokens ?? Math.min(trainedContext, chosenContext.most, Math.max(longestContext, chosenContext.least));

  const [verdict, placement] = decide(placer, contextTokens);
  const fit = {
    verdict,
    engine: wish.engine,
    contextTokens,
    trainedContext,
    longestContext,
    ...sizesOf(model, placement),
    ...(placement.gpuLayers !== undefined && { gpuLayers: placement.gpuLayers }),
    ...(placement.memoryShare !== undefined && verdict !== 'too_big' && { memoryShare: placement.memoryShare }),
  };
  return { ...fit, reason: reasonFor(fit, model, room) };
}

function checkWish({ contextTokens, weightsMiB, correctionMiB }: Wish): void {
  const refuse = (error: string): never => {
    throw new OrchestratorError('invalid_input', error, 'Correct the number, or leave it out.');
  };
  if (contextTokens !== undefined && !(Number.isSafeInteger(contextTokens) && contextTokens > 0)) {
    refuse('The context must be a whole number of tokens, at least 1.');
  }
  if (weightsMiB !== undefined && !(Number.isFinite(weightsMiB) && weightsMiB >= 0)) {
    refuse('weightsMiB must be a size in MiB.');
  }
  if (!Number.isFinite(correctionMiB ?? 0)) refuse('correctionMiB must be a number of MiB.');
}

function decide(placer: Placer, contextTokens: number): [Fit['verdict'], Placement] {
  const whole = placer.whole(contextTokens);
  if (whole) return [placer.fitsOneDevice(contextTokens) ? 'fits' : 'needs_tensor_parallel', whole];
  const partial = placer.partial(contextTokens);
  return partial ? ['partial_offload', partial] : ['too_big', placer.nearestMiss(contextTokens)];
}

type Sizes = Pick<Fit, 'weightsMiB' | 'kvMiB' | 'buffersMiB' | 'totalMiB' | 'gpus' | 'ramMiB'>;

/** In whole MiB that add up to the total both ways: by purpose and by place. */
function sizesOf(model: Model, { cards, ramBytes, kvBytes }: Placement): Sizes {
  const gpus = cards.map(({ card, bytes }) => ({ index: card.index, mib: Math.ceil(bytes / MiB) }));
  const ramMiB = Math.ceil(ramBytes / MiB);
  const totalMiB = ramMiB + sum(gpus.map(({ mib }) => mib));
  const weightsMiB = Math.round(model.weights.total / MiB);
  const kvMiB = Math.min(Math.round(kvBytes / MiB), totalMiB - weightsMiB);
  return { weightsMiB, kvMiB, buffersMiB: totalMiB - weightsMiB - kvMiB, totalMiB, gpus, ramMiB };
}
