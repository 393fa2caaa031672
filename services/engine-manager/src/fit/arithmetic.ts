export const MiB = 2 ** 20;
export const f16Bytes = 2;
export const f32Bytes = 4;

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const product = (values: number[]): number => values.reduce((total, value) => total * value, 1);
export const largest = (values: number[]): number => values.reduce((most, value) => Math.max(most, value), 0);
export const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;
export const indices = (count: number): number[] => Array.from({ length: count }, (_, index) => index);
