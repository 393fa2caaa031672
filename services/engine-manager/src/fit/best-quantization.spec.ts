import { expect, test } from '@jest/globals';
import { bestQuantization } from './best-quantization.ts';
import { config, llama8b, roomWith } from './samples.fixture.ts';

const sizes = { Q8_0: 8145, Q2_K: 3032, Q4_K_M: 4693, Q5_K_M: 5467, IQ4_XS: 4242, Q3_K_M: 3833 };

function best(cards: number[], ...withheld: string[]) {
  const variants = Object.entries(sizes)
    .filter(([quantization]) => !withheld.includes(quantization))
    .map(([quantization, weightsMiB]) => ({ quantization, weightsMiB }));
  const wish = { engine: 'llamacpp', contextTokens: 4096 } as const;
  return bestQuantization(config(llama8b), variants, wish, roomWith(cards))?.quantization;
}

test('Q4_K_M, though larger ones fit, and though it takes two cards', () => {
  expect([best([24_000]), best([4000, 4000])]).toEqual(['Q4_K_M', 'Q4_K_M']);
});

test('else the largest smaller one that fits without offloading', () => {
  expect([best([5500]), best([5000]), best([4300]), best([3000])]).toEqual(['IQ4_XS', 'Q3_K_M', 'Q2_K', undefined]);
});

test('where Q4_K_M is not offered, the next below it, or else the next above', () => {
  expect(best([24_000], 'Q4_K_M')).toBe('IQ4_XS');
  expect(best([24_000], 'Q4_K_M', 'IQ4_XS', 'Q3_K_M', 'Q2_K')).toBe('Q5_K_M');
});
