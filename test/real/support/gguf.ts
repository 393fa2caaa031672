import { closeSync, ftruncateSync, openSync, writeSync } from 'node:fs';

const alignment = 32;
const typeCodes = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };

const encodings = {
  F32: { code: 0, block: 1, bytes: 4 },
  F16: { code: 1, block: 1, bytes: 2 },
  Q5_0: { code: 6, block: 32, bytes: 22 },
  Q8_0: { code: 8, block: 32, bytes: 34 },
  Q4_K: { code: 12, block: 256, bytes: 144 },
  Q6_K: { code: 14, block: 256, bytes: 210 },
};

type Scalar = keyof typeof typeCodes;
export type Field = [type: Scalar, value: string | number | (string | number)[]];

export interface Tensor {
  /** Row length first. */
  shape: number[];
  /** Absent for all zeros. */
  values?: Float32Array;
  /** For a tensor of zeros. F32 unless given. */
  encoding?: keyof typeof encodings;
}

const bytesOf = (array: ArrayBufferView) => Buffer.from(array.buffer);
const uint32 = (value: number) => bytesOf(Uint32Array.of(value));
const uint64 = (value: number) => bytesOf(BigUint64Array.of(BigInt(value)));
const string = (value: string) => Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]);
const aligned = (size: number) => Math.ceil(size / alignment) * alignment;

function scalar(type: Scalar, value: string | number) {
  if (typeof value === 'string') return string(value);
  if (type === 'float32') return bytesOf(Float32Array.of(value));
  return type === 'bool' ? Buffer.of(value) : uint32(value);
}

function field([type, value]: Field) {
  if (!Array.isArray(value)) return [uint32(typeCodes[type]), scalar(type, value)];
  return [
    uint32(typeCodes.array),
    uint32(typeCodes[type]),
    uint64(value.length),
    ...value.map((item) => scalar(type, item)),
  ];
}

/** Writes GGUF version 3. Zero tensors are holes in the file, and take no time or disk. */
export function writeGguf(path: string, fields: Record<string, Field>, tensors: Record<string, Tensor>) {
  let dataSize = 0;
  const placed = Object.entries(tensors).map(([name, tensor]) => {
    const offset = dataSize;
    const { code, block, bytes } = encodings[tensor.encoding ?? 'F32'];
    dataSize += aligned((tensor.shape.reduce((a, b) => a * b) / block) * bytes);
    return { name, offset, code, ...tensor };
  });
  const header = Buffer.concat([
    Buffer.from('GGUF'),
    uint32(3),
    uint64(placed.length),
    uint64(Object.keys(fields).length),
    ...Object.entries(fields).flatMap(([key, value]) => [string(key), ...field(value)]),
    ...placed.flatMap(({ name, shape, offset, code }) => [
      string(name),
      uint32(shape.length),
      ...shape.map(uint64),
      uint32(code),
      uint64(offset),
    ]),
  ]);
  const file = openSync(path, 'w');
  writeSync(file, header);
  ftruncateSync(file, aligned(header.length) + dataSize);
  for (const { values, offset } of placed) {
    if (values) writeSync(file, values, 0, values.byteLength, aligned(header.length) + offset);
  }
  closeSync(file);
}
