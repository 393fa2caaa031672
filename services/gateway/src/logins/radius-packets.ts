import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { product } from '@orchestrator/proto';

// RFC 2865, with the Message-Authenticator of RFC 3579.

const codes = { request: 1, accept: 2 };
const types = { userName: 1, userPassword: 2, filterId: 11, nasIdentifier: 32, messageAuthenticator: 80 };
const headerLength = 20;
const digestLength = 16;

export const longest = { username: 253, password: 128 };

const md5 = (...parts: (Buffer | string)[]): Buffer =>
  parts.reduce((hash, part) => hash.update(part), createHash('md5')).digest();
const signature = (secret: string, packet: Buffer): Buffer => createHmac('md5', secret).update(packet).digest();
const attribute = (type: number, value: Buffer): Buffer => Buffer.concat([Buffer.of(type, value.length + 2), value]);

export function accessRequest(username: string, password: string, secret: string): Buffer {
  const header = randomBytes(headerLength);
  const packet = Buffer.concat([
    header,
    // First, so that no attribute before it can be forged by a collision.
    attribute(types.messageAuthenticator, Buffer.alloc(digestLength)),
    attribute(types.userName, Buffer.from(username)),
    attribute(types.userPassword, hidden(password, secret, header.subarray(4))),
    attribute(types.nasIdentifier, Buffer.from(product.name)),
  ]);
  packet[0] = codes.request;
  packet.writeUInt16BE(packet.length, 2);
  signature(secret, packet).copy(packet, headerLength + 2);
  return packet;
}

function hidden(password: string, secret: string, authenticator: Buffer): Buffer {
  const bytes = Buffer.alloc(Math.ceil(Buffer.byteLength(password) / digestLength) * digestLength);
  bytes.write(password);
  for (let start = 0; start < bytes.length; start += digestLength) {
    const mask = md5(secret, start === 0 ? authenticator : bytes.subarray(start - digestLength, start));
    bytes.set(
      mask.map((byte, index) => byte ^ (bytes[start + index] ?? 0)),
      start,
    );
  }
  return bytes;
}

/** Undefined for anything but an answer to `request` from a holder of the secret. `unsigned` lacks only its signature. */
export function readReply(
  datagram: Buffer,
  request: Buffer,
  secret: string,
): { accepted: boolean; filterIds: string[] } | 'unsigned' | undefined {
  const length = datagram.length >= headerLength ? datagram.readUInt16BE(2) : 0;
  if (length < headerLength || length > datagram.length || datagram[1] !== request[1]) return undefined;
  // Both digests are over the reply with the request's authenticator in place of its own.
  const packet = Buffer.from(datagram.subarray(0, length));
  request.copy(packet, 4, 4, headerLength);
  if (!timingSafeEqual(md5(packet, secret), datagram.subarray(4, headerLength))) return undefined;

  const attributes: { type: number; value: Buffer }[] = [];
  for (let at = headerLength; at < length;) {
    const [type = 0, size = 0] = packet.subarray(at, at + 2);
    if (size < 2 || at + size > length) return undefined;
    attributes.push({ type, value: packet.subarray(at + 2, (at += size)) });
  }
  const valuesOf = (wanted: number): Buffer[] =>
    attributes.flatMap(({ type, value }) => (type === wanted ? [value] : []));
  const [signed, another] = valuesOf(types.messageAuthenticator);
  if (!signed) return 'unsigned';
  if (another || signed.length !== digestLength) return undefined;
  const given = Buffer.from(signed);
  signed.fill(0);
  if (!timingSafeEqual(signature(secret, packet), given)) return undefined;
  return { accepted: packet[0] === codes.accept, filterIds: valuesOf(types.filterId).map(String) };
}
