import * as z from 'zod';

const privateV4 = /^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.)/;

/** RFC 1918, or a unique local IPv6 address. */
export function isPrivateAddress(address: string): boolean {
  return z.ipv4().safeParse(address).success
    ? privateV4.test(address)
    : z.ipv6().safeParse(address).success && /^f[cd][\da-f]{2}:/i.test(address);
}

/** Gives `loopback`, `auto` or a private address. */
export const listenHostSchema = z
  .string()
  .trim()
  .toLowerCase()
  .transform((host) =>
    /^(|localhost|loopback|127\.0\.0\.1|::1|\[::1\])$/.test(host) ? 'loopback' : host.replace(/^\[(.*)\]$/, '$1'),
  )
  .refine(
    (host) => host === 'loopback' || host === 'auto' || isPrivateAddress(host),
    'must be 127.0.0.1, auto, or one private address of this computer; wildcard and public addresses are refused',
  );
