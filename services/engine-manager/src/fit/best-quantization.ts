import type { ModelMetadata } from '@orchestrator/proto';
import { MiB } from './arithmetic.ts';
import { judgeFit } from './judge-fit.ts';
import { modelOf } from './model/model.ts';
import type { Room, Wish } from './wish.ts';

const preferred = 'Q4_K_M';

/**
 * Q4_K_M if it fits without offloading, else the largest smaller one that does.
 * Where Q4_K_M is not on offer and nothing smaller fits or exists, the smallest that fits.
 */
export function bestQuantization<Variant extends { quantization?: string; weightsMiB: number }>(
  metadata: ModelMetadata,
  variants: Variant[],
  wish: Wish,
  room: Room,
): Variant | undefined {
  const fits = ({ quantization, weightsMiB }: Variant): boolean => {
    const { verdict } = judgeFit(metadata, { ...wish, quantization, weightsMiB }, room);
    return verdict === 'fits' || verdict === 'needs_tensor_parallel';
  };
  const offered = variants.find(({ quantization }) => quantization?.toUpperCase() === preferred);
  if (offered && fits(offered)) return offered;
  const limitMiB =
    offered?.weightsMiB ?? modelOf(metadata, { engine: wish.engine, quantization: preferred }).weights.total / MiB;
  const ascending = variants.toSorted((a, b) => a.weightsMiB - b.weightsMiB);
  const smaller = ascending.findLast((variant) => variant.weightsMiB <= limitMiB && fits(variant));
  return smaller ?? (offered ? undefined : ascending.find(fits));
}
