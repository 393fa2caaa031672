import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import type { Credentials } from '../logins/directories.ts';

/** One spelling for an IP address. */
export function canonical(address: string): string {
  return ipaddr.process(address).toString();
}

/** Of the socket. A forwarding header is anyone's to write. */
export function addressOf({ socket }: IncomingMessage): string {
  return socket.remoteAddress ? canonical(socket.remoteAddress) : 'unknown';
}

export function cameOverLoopback({ socket }: IncomingMessage): boolean {
  return socket.localAddress === '127.0.0.1';
}

export function bearerOf({ headers }: IncomingMessage): string | undefined {
  return /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
}

export function basicOf({ headers }: IncomingMessage): Credentials | undefined {
  const encoded = /^Basic +(.+)$/i.exec(headers.authorization ?? '')?.[1];
  const [username = '', password = ''] = Buffer.from(encoded ?? '', 'base64')
    .toString()
    .split(/:(.*)/s);
  return encoded ? { username, password } : undefined;
}
