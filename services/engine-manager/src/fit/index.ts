export { bestQuantization } from './best-quantization.ts';
export { judgeFit } from './judge-fit.ts';
export { measuredMiB } from './measured.ts';
export type { Room, Wish } from './wish.ts';
export { gpuRuntimeBytes } from './engines/engine.ts';
