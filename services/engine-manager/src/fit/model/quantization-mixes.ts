/** Bits per weight with the scales, and the type that stands in for rows that are no multiple of 256. */
export const tensorTypes = {
  F32: [32],
  F16: [16],
  Q8_0: [8.5],
  Q5_1: [6],
  Q5_0: [5.5],
  Q4_1: [5],
  Q4_0: [4.5],
  IQ4_NL: [4.5],
  MXFP4: [4.25],
  Q6_K: [6.5625, 8.5],
  Q5_K: [5.5, 6],
  Q4_K: [4.5, 5.5],
  Q3_K: [3.4375, 4.5],
  Q2_K: [2.625, 4.5],
  IQ4_XS: [4.25, 4.5],
  IQ3_S: [3.4375, 4.5],
  IQ3_XXS: [3.0625, 4.5],
  IQ2_S: [2.5625, 4.5],
  IQ2_XS: [2.3125, 4.5],
  IQ2_XXS: [2.0625, 4.5],
  IQ1_M: [1.75, 4.5],
  IQ1_S: [1.5625, 4.5],
  TQ2_0: [2.0625, 4.5],
  TQ1_0: [1.6875, 4.5],
} satisfies Record<string, [bits: number, unevenRowBits?: number]>;
export type TensorType = keyof typeof tensorTypes;

/** A type, and the share of the layers that get it where that is not all. */
export type Choice = TensorType | [TensorType, number];
export type Role = 'output' | 'embedding' | 'query' | 'value' | 'qkv' | 'attended' | 'up' | 'down' | 'experts';

export interface Mix extends Partial<Record<Role, Choice>> {
  /** `general.file_type` in a header. */
  fileType: number;
  base: TensorType;
}

const tiny = {
  output: 'Q5_K',
  embedding: 'Q2_K',
  value: 'Q4_K',
  down: ['Q2_K', 1 / 8],
} as const satisfies Partial<Mix>;
const small = { ...tiny, embedding: 'IQ3_S', attended: 'IQ3_S', down: ['IQ3_S', 1 / 8] } satisfies Partial<Mix>;

/** Where llama-quantize departs from each name's base type. The output is Q6_K unless given. */
export const mixes: Record<string, Mix> = {
  F32: { fileType: 0, base: 'F32', output: 'F32' },
  F16: { fileType: 1, base: 'F16', output: 'F16' },
  BF16: { fileType: 32, base: 'F16', output: 'F16' },
  Q8_0: { fileType: 7, base: 'Q8_0', output: 'Q8_0' },
  Q6_K: { fileType: 18, base: 'Q6_K' },
  Q5_1: { fileType: 9, base: 'Q5_1' },
  Q5_0: { fileType: 8, base: 'Q5_0' },
  Q5_K_M: { fileType: 17, base: 'Q5_K', value: ['Q6_K', 1 / 2], down: ['Q6_K', 1 / 2], qkv: 'Q6_K' },
  Q5_K_S: { fileType: 16, base: 'Q5_K' },
  Q4_1: { fileType: 3, base: 'Q4_1' },
  Q4_0: { fileType: 2, base: 'Q4_0' },
  Q4_K_M: { fileType: 15, base: 'Q4_K', value: ['Q6_K', 1 / 2], down: ['Q6_K', 1 / 2], qkv: ['Q6_K', 1 / 2] },
  Q4_K_S: { fileType: 14, base: 'Q4_K', value: ['Q5_K', 1 / 8], down: ['Q5_K', 1 / 8] },
  IQ4_NL: { fileType: 25, base: 'IQ4_NL', value: 'Q5_K', qkv: 'Q5_K' },
  IQ4_XS: { fileType: 30, base: 'IQ4_XS', value: 'Q5_K', qkv: 'Q5_K' },
  MXFP4_MOE: { fileType: 38, base: 'Q8_0', output: 'Q8_0', experts: 'MXFP4' },
  Q3_K_L: { fileType: 13, base: 'Q3_K', value: 'Q5_K', down: 'Q5_K', attended: 'Q5_K', qkv: 'Q5_K' },
  Q3_K_M: { fileType: 12, base: 'Q3_K', value: 'Q4_K', down: 'Q4_K', attended: 'Q4_K', qkv: 'Q4_K' },
  Q3_K_S: { fileType: 11, base: 'Q3_K' },
  IQ3_M: { fileType: 27, base: 'IQ3_S', value: 'Q4_K', down: ['Q4_K', 1 / 8], attended: 'Q4_K', qkv: 'Q4_K' },
  IQ3_S: { fileType: 26, base: 'IQ3_S', value: 'Q4_K', qkv: 'Q4_K' },
  IQ3_XS: { fileType: 22, base: 'IQ3_S', value: 'Q4_K', qkv: 'Q4_K', query: 'IQ3_XXS', up: ['IQ3_XXS', 3 / 4] },
  IQ3_XXS: { fileType: 23, ...small, base: 'IQ3_XXS', down: 'IQ3_XXS', query: 'IQ2_S', qkv: 'Q4_K' },
  Q2_K: { fileType: 10, base: 'Q2_K', value: 'Q4_K', down: 'Q3_K', attended: 'Q3_K', qkv: 'Q4_K' },
  Q2_K_S: { fileType: 21, base: 'Q2_K', value: 'Q4_K', down: ['Q4_K', 1 / 8], qkv: 'Q4_K' },
  IQ2_M: { fileType: 29, ...small, base: 'IQ2_S', qkv: 'Q4_K' },
  IQ2_S: { fileType: 28, ...small, base: 'IQ2_XS', qkv: 'Q4_K' },
  IQ2_XS: { fileType: 20, ...tiny, base: 'IQ2_XS', qkv: 'Q4_K' },
  IQ2_XXS: { fileType: 19, ...tiny, base: 'IQ2_XXS', qkv: 'Q4_K' },
  IQ1_M: { fileType: 31, ...tiny, base: 'IQ1_M', attended: 'IQ2_XXS', qkv: 'Q4_K' },
  IQ1_S: { fileType: 24, ...tiny, base: 'IQ1_S', attended: 'IQ2_XXS', qkv: 'Q4_K' },
  TQ2_0: { fileType: 37, base: 'TQ2_0', embedding: 'Q4_K' },
  TQ1_0: { fileType: 36, base: 'TQ1_0', embedding: 'Q4_K' },
};
