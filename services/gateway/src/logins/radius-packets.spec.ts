import { createHash, createHmac } from 'node:crypto';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { accessRequest, readReply } from './radius-packets.ts';

const secret = 'shared';
const request = accessRequest('someone', 'password', secret);
const filterId = (id: string) => Buffer.concat([Buffer.of(11, id.length + 2), Buffer.from(id)]);
const blankSignature = Buffer.concat([Buffer.of(80, 18), Buffer.alloc(16)]);

function reply(code: number, attributes: Buffer, { key = secret, signed = true } = {}) {
  const packet = Buffer.concat([request.subarray(0, 20), signed ? blankSignature : Buffer.alloc(0), attributes]);
  packet[0] = code;
  packet.writeUInt16BE(packet.length, 2);
  if (signed) createHmac('md5', key).update(packet).digest().copy(packet, 22);
  createHash('md5').update(packet).update(secret).digest().copy(packet, 4);
  return packet;
}

const read = (datagram: Buffer) => readReply(datagram, request, secret);

test('an accept gives its Filter-Ids, and padding after it is ignored', () => {
  const accept = reply(2, Buffer.concat([filterId('a'), filterId('b')]));
  expect(read(Buffer.concat([accept, filterId('c')]))).toEqual({ accepted: true, filterIds: ['a', 'b'] });
});

test.each([3, 11])('code %i is no accept, whatever it carries', (code) => {
  expect(read(reply(code, filterId('a')))).toMatchObject({ accepted: false });
});

test('a right authenticator does not make up for a missing or wrong signature', () => {
  expect(read(reply(2, filterId('a'), { signed: false }))).toBe('unsigned');
  expect(read(reply(2, filterId('a'), { key: 'guess' }))).toBeUndefined();
});

test('an answer to another request is ignored', () => {
  expect(readReply(reply(2, filterId('a')), accessRequest('someone', 'password', secret), secret)).toBeUndefined();
});

test('no changed or cut reply is believed', () => {
  const accept = reply(2, filterId('staff'));
  for (let at = 0; at < accept.length; at++) {
    expect(read(accept.subarray(0, at))).toBeUndefined();
    for (let bit = 0; bit < 8; bit++)
      expect(read(Buffer.from(accept.with(at, accept[at]! ^ (1 << bit))))).toBeUndefined();
  }
});

test('any attributes from a holder of the secret are read without an error, and a reject stays one', async () => {
  await fc.assert(
    fc.property(fc.uint8Array({ maxLength: 300 }), (bytes) => {
      expect(read(reply(3, Buffer.from(bytes))) ?? { accepted: false }).toMatchObject({ accepted: false });
    }),
    { seed: 2865, numRuns: 2000 },
  );
});
