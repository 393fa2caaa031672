import { f32Bytes, sum } from '../arithmetic.ts';
import { bytesPerToken } from '../model/shape.ts';
import { corrected, type Engine, gpuRuntimeBytes } from './engine.ts';

/** On one device. To be safe, every layer is taken to cache the whole context, and a prompt to be read in one pass. */
export const lateInfer: Engine = {
  name: 'late-infer',
  needsGpu: false,
  canUse: ({ vendor }) => vendor !== 'apple',
  canSplit: (_model, cardCount) => cardCount === 1,
  place({ model, contextTokens, correctionBytes }, [card]) {
    const kvBytes = sum(
      model.layers.map(
        ({ cache, stateValues = 0 }) => (cache ? contextTokens * bytesPerToken(cache) : 0) + stateValues * f32Bytes,
      ),
    );
    const buffers = (contextTokens * (model.innerWidth + 2 * model.width) + model.vocabulary) * f32Bytes;
    const bytes = model.weights.total + kvBytes + corrected(buffers + (card ? gpuRuntimeBytes : 0), correctionBytes);
    return card ? { cards: [{ card, bytes }], ramBytes: 0, kvBytes } : { cards: [], ramBytes: bytes, kvBytes };
  },
};
