import { hash } from 'node:crypto';

/** Whole numbers from `min` to `max`, the same for the same seed. */
export function draws(seed: number, count: number, min: number, max: number) {
  return Array.from(
    { length: count },
    (_, n) => min + (hash('sha1', `${seed} ${n}`, 'buffer').readUInt32BE() % (max - min + 1)),
  );
}
