import { expect, test } from '@jest/globals';
import { chooseVariant, quantizationIn, tagOf } from './quantization.ts';

const variants = (...names: string[]) => names.map((name) => ({ name, quantization: quantizationIn(name) }));

test.each([
  [['m-Q8_0', 'm-Q4_K_L', 'm-Q4_K_M', 'm-Q4_0'], 'm-Q4_K_M'],
  [['m-F16', 'm-Q8_0', 'm-Q5_K_M', 'm-Q2_K'], 'm-Q5_K_M'],
  [['m', 'm-F32', 'm-Q8_0'], 'm-Q8_0'],
  [['m'], 'm'],
])('of %j the default is %s', (names, chosen) => {
  expect(chooseVariant(variants(...names), undefined)?.name).toBe(chosen);
});

test("each variant's tag finds it again, and a missing one finds no other", () => {
  const all = variants('m-7b-Q4_K_M', 'm-1.5b-Q4_K_M', 'm-UD-Q4_K_XL', 'm-IQ4_XS', 'plain');
  expect(all.map((variant) => chooseVariant(all, tagOf(variant, all)))).toEqual(all);
  expect(chooseVariant(all, 'ud-q4_k_xl')).toBe(all[2]);
  expect(chooseVariant(all, 'Q4_XS')).toBeUndefined();
});
