import { crc32, deflateSync } from 'node:zlib';

/** A square PNG, whose bytes of red, green and blue come from `byteAt`. */
export function png(side = 8, byteAt = (index: number) => (index % 3) * 100) {
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const chunk = (name: string, data: Buffer) => {
    const body = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  const row = () => Buffer.from([0, ...Array.from({ length: side * 3 }, (_, index) => byteAt(index))]);
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.concat([word(side), word(side), Buffer.of(8, 2, 0, 0, 0)])),
    chunk('IDAT', deflateSync(Buffer.concat(Array.from({ length: side }, row)))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}
