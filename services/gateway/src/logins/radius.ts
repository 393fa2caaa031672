import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import type { RadiusSettings } from '../settings/access-settings.ts';
import { accessRequest, longest, readReply } from './radius-packets.ts';

const resendMs = 1500;
const patienceMs = 4500;

/** Whether the server accepts this user, with an allowed Filter-Id. A challenge counts as a no. Throws if it cannot say. */
export async function passesRadius(
  { host, port, secret, allowedFilterIds }: RadiusSettings,
  username: string,
  password: string,
): Promise<boolean> {
  if (!password || Buffer.byteLength(password) > longest.password || Buffer.byteLength(username) > longest.username)
    return false;
  const { address, family } = await lookup(host);
  const request = accessRequest(username, password, secret);
  const { promise, resolve, reject } = Promise.withResolvers<boolean>();
  const socket = createSocket(family === 6 ? 'udp6' : 'udp4').on('error', reject);
  socket.on('message', (datagram) => {
    const reply = readReply(datagram, request, secret);
    if (reply === 'unsigned') reject(new Error('Its reply has no Message-Authenticator. Have it send one.'));
    else if (reply)
      resolve(
        reply.accepted &&
          (allowedFilterIds.length === 0 || reply.filterIds.some((id) => allowedFilterIds.includes(id))),
      );
  });
  let resending: NodeJS.Timeout | undefined;
  socket.connect(port, address, () => {
    socket.send(request);
    resending = setInterval(() => socket.send(request), resendMs);
  });
  const giveUp = setTimeout(
    () => reject(new Error('It is silent, as it also is when the secret is wrong.')),
    patienceMs,
  );
  return promise.finally(() => {
    clearTimeout(giveUp);
    clearInterval(resending);
    socket.close();
  });
}
