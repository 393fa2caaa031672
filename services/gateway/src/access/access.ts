import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import { readOwnerToken, ServiceContext } from '@orchestrator/common';
import { type Caller, OrchestratorError, owner } from '@orchestrator/proto';

function digest(token: string): Buffer {
  return hash('sha256', token, 'buffer');
}

/** Tells who is calling. */
@Injectable()
export class Access {
  private readonly ownerDigest: Buffer;

  constructor({ layout }: ServiceContext) {
    this.ownerDigest = digest(readOwnerToken(layout));
  }

  /** A wrong token is an error and not a guest, or a mistyped one would put the owner's chats where guests see them. */
  callerOf(request: IncomingMessage): Caller {
    if (request.headers.authorization !== undefined) return this.requireOwner(request);
    return { role: 'guest', address: request.socket.remoteAddress ?? 'unknown' };
  }

  requireOwner({ headers }: IncomingMessage): Caller {
    const token = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
    if (token && timingSafeEqual(digest(token), this.ownerDigest)) return owner;
    throw new OrchestratorError(
      'unauthorized',
      token ? "That token is not the owner's." : "This needs the owner's token.",
      'Open the URL printed at start, or send the content of gui.secret as `Authorization: Bearer <token>`.',
    );
  }
}
