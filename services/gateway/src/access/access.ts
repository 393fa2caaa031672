import { Injectable } from '@nestjs/common';
import { type Caller, callerKey, limits, OrchestratorError, owner } from '@orchestrator/proto';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Directories } from '../logins/directories.ts';
import { Sessions } from '../logins/sessions.ts';
import { Admission } from './admission.ts';
import { ClientKeys } from './client-keys.ts';
import { OwnerToken } from './owner-token.ts';
import { addressOf, basicOf, bearerOf, cameOverLoopback } from './request-facts.ts';
import type { Audience } from './routes.ts';
import { Throttle } from './throttle.ts';

const howToGetKey = 'The owner makes keys under Clients in the GUI, or with `agent-orchestrator keys create <name>`.';

/** Tells who is calling, before a request's body is read. */
@Injectable()
export class Access {
  private readonly callers = new WeakMap<FastifyRequest, Caller>();
  private readonly requests = new Throttle(
    limits.requestsPerMinute,
    60,
    `That is over the limit of ${String(limits.requestsPerMinute)} requests a minute.`,
  );

  constructor(
    private readonly admission: Admission,
    private readonly directories: Directories,
    private readonly keys: ClientKeys,
    private readonly ownerToken: OwnerToken,
    private readonly sessions: Sessions,
  ) {}

  /** Throws unless the caller is among the route's audience, and within their limit. */
  async check(request: FastifyRequest, { raw: response }: FastifyReply, audience: Audience): Promise<void> {
    const { raw, method } = request;
    if (audience === 'public') {
      if (!cameOverLoopback(raw)) await this.requests.spend(`visitor:${addressOf(raw)}`);
      return;
    }
    const caller = await this.identify(request, audience);
    if (caller.role !== 'owner') await this.requests.spend(callerKey(caller));
    else if (method === 'GET') this.ownerToken.watch(response);
    if (caller.role === 'guest') await this.admission.require(caller.address, cameOverLoopback(raw), method === 'POST');
    this.callers.set(request, caller);
  }

  callerOf(request: FastifyRequest): Caller {
    const caller = this.callers.get(request);
    if (!caller) throw new Error('A public route has no caller.');
    return caller;
  }

  /** A wrong key is an error and not a guest, or a mistyped one would put private chats where guests see them. */
  private async identify({ raw, params, query }: FastifyRequest, audience: Audience): Promise<Caller> {
    const token = bearerOf(raw);
    // The owner's token is not taken from a URL, which other apps store and show.
    const inUrl =
      audience === 'guests'
        ? (params as { key?: string }).key || (query as { key?: string | string[] }).key?.toString()
        : undefined;
    if (inUrl !== undefined) return this.requireClient(inUrl);
    if (token && this.ownerToken.is(token)) return owner;
    if (audience === 'owner') {
      throw new OrchestratorError(
        'unauthorized',
        token ? "That token is not the owner's." : "This needs the owner's token.",
        'Open the URL printed at start, or send the content of gui.secret as `Authorization: Bearer <token>`.',
      );
    }
    if (token) return this.requireClient(token);
    const credentials = basicOf(raw);
    if (credentials) return { role: 'client', keyId: await this.directories.verify(credentials, addressOf(raw)) };
    if (audience === 'guests' && raw.headers.authorization === undefined)
      return { role: 'guest', address: addressOf(raw) };
    throw new OrchestratorError('unauthorized', 'This needs a key, as `Authorization: Bearer <key>`.', howToGetKey);
  }

  private async requireClient(key: string): Promise<Caller> {
    const client = (await this.keys.recognise(key)) ?? (await this.sessions.recognise(key));
    if (!client)
      throw new OrchestratorError(
        'unauthorized',
        'That key is unknown, or has been revoked or has expired.',
        howToGetKey,
      );
    return client;
  }
}
