export function quantile(samples: number[], share: number) {
  return samples.toSorted((a, b) => a - b)[Math.floor(samples.length * share)]!;
}
