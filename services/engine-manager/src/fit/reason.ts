import type { Fit } from '@orchestrator/proto';
import { sum } from './arithmetic.ts';
import { engines } from './engines/engines.ts';
import type { Model } from './model/model.ts';
import type { Room } from './wish.ts';

type Figures = Omit<Fit, 'reason'>;

const count = (value: number): string => value.toLocaleString('en-US');
const size = (mib: number): string => (mib < 1024 ? `${count(Math.round(mib))} MiB` : `${(mib / 1024).toFixed(1)} GiB`);

export function reasonFor(fit: Figures, model: Model, room: Room): string {
  const { name, needsGpu } = engines[fit.engine];
  if (needsGpu && !fit.gpus.length) return `${name} needs an NVIDIA, AMD or Intel GPU, and this computer has none.`;
  const context = `With ${count(fit.contextTokens)} tokens of context`;
  const beyondTraining =
    fit.contextTokens > fit.trainedContext ? ` (it was trained on ${count(fit.trainedContext)})` : '';
  const fitsWhole = fit.verdict === 'fits' || fit.verdict === 'needs_tensor_parallel';
  const wayOut =
    !fitsWhole && fit.longestContext ? `; all of it would fit with ${count(fit.longestContext)} tokens` : '';
  return `${context}${beyondTraining}, ${finding(fit, model, room)}${wayOut}.`;
}

function finding(fit: Figures, model: Model, room: Room): string {
  const cards = room.gpus.filter((card) => fit.gpus.some(({ index }) => index === card.index));
  const [first] = cards;
  const place = cards.length > 1 ? `on ${count(cards.length)} GPUs` : first ? `on the ${first.name}` : 'in RAM';
  const freeMiB = first ? sum(cards.map((card) => card.freeMiB)) : room.ramFreeMiB;
  const neededMiB = first && !first.unified ? fit.totalMiB - fit.ramMiB : fit.totalMiB;
  switch (fit.verdict) {
    case 'fits':
      return `it takes ${size(neededMiB)} and fits ${place}, with ${size(freeMiB)} free now`;
    case 'needs_tensor_parallel':
      return `it takes ${size(neededMiB)}, which is too much for one GPU but fits when split across ${count(cards.length)}`;
    case 'partial_offload':
      return fit.gpuLayers
        ? `only ${count(fit.gpuLayers)} of its ${count(model.layers.length + 1)} layers fit ${place}, so the rest would run slowly from ${size(fit.ramMiB)} of RAM`
        : `none of its layers fits on a GPU, so it would run slowly from ${size(fit.ramMiB)} of RAM`;
    case 'too_big': {
      if (neededMiB <= freeMiB) return `it needs ${size(neededMiB)}, which does not divide so as to fit ${place}`;
      const mayUseRam = first && !first.unified && engines[fit.engine].placePartly;
      const ram = mayUseRam ? ` and ${size(room.ramFreeMiB)} in RAM` : '';
      return `it needs ${size(neededMiB)}, but only ${size(freeMiB)} is free ${place}${ram}`;
    }
  }
}
