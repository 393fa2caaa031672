import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { Bus, readOwnerToken, ServiceContext, writePrivateFile } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import { owner } from '@orchestrator/proto';
import { audit } from '../approvals/audit-log.ts';
import type { PrismaClient } from '../generated/client.ts';

const digest = (token: string): Buffer => hash('sha256', token, 'buffer');

@Injectable()
export class OwnerToken {
  private known: Buffer;
  private readonly streams = new Set<ServerResponse>();

  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly database: Database<PrismaClient>,
  ) {
    this.known = digest(readOwnerToken(context.layout));
    // `npm run mcp:http` may be a second process.
    bus.subscribe('gateway.keys_changed', () => this.reread());
    bus.on('reconnect', () => this.reread());
  }

  is(token: string): boolean {
    return timingSafeEqual(digest(token), this.known);
  }

  /** A stream that the token has opened must not outlast it. */
  watch(response: ServerResponse): void {
    this.streams.add(response);
    response.once('close', () => this.streams.delete(response));
  }

  async rotate(): Promise<string> {
    const token = randomBytes(32).toString('base64url');
    await this.database.write((db) => audit(db, owner, 'key', "Replaced the owner's token"));
    writePrivateFile(this.context.layout.tokenFile, `${token}\n`);
    this.reread();
    this.bus.publish('gateway.keys_changed', {});
    return token;
  }

  private reread(): void {
    const token = readOwnerToken(this.context.layout);
    if (this.is(token)) return;
    this.known = digest(token);
    for (const response of this.streams) response.destroy();
  }
}
