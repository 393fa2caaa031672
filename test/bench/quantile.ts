export function quantile(samples: number[], share: number) {
  return samples.toSorted((a, b) => a - b)[Math.floor(samples.length * share)]!;
}

export async function medianMs(times: number, action: () => Promise<unknown>) {
  const samples = [];
  for (let n = 0; n < times; n++) {
    const startedAt = performance.now();
    await action();
    samples.push(performance.now() - startedAt);
  }
  return Number(quantile(samples, 0.5).toFixed(1));
}
