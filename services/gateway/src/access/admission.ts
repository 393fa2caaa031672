import { Injectable } from '@nestjs/common';
import { derivedId } from '@orchestrator/common';
import { type Caller, callerKey, limits, OrchestratorError } from '@orchestrator/proto';
import { ApprovalStore, type Row } from '../approvals/approval.store.ts';
import { Settings } from '../settings/settings.ts';
import { Guests } from './guests.ts';

const refusedForMs = 24 * 3600_000;
const aboutAdmission = { action: { path: '$.kind', equals: 'admit' } };

/** Lets in a caller with no key, or puts their address to the owner. */
@Injectable()
export class Admission {
  constructor(
    private readonly guests: Guests,
    private readonly settings: Settings,
    private readonly store: ApprovalStore,
  ) {}

  /** `knocks` is false for a mere look, which should not trouble the owner. */
  async require(address: string, overLoopback: boolean, knocks: boolean): Promise<void> {
    const { loopbackGuests, ldap, radius } = this.settings.access;
    if ((overLoopback && loopbackGuests) || (await this.guests.has(address))) return;
    // Whether the config allows guests cannot be told, and admitting one would not mend it.
    if (!this.settings.config)
      throw new OrchestratorError(
        'forbidden',
        "The orchestrator's config has an error, so it takes no guests.",
        'Its owner sees the error under Settings, in Config.',
      );
    const caller: Caller = { role: 'guest', address };
    const [last] = await this.store.find({ requester: callerKey(caller), ...aboutAdmission }, 1);
    const isRefused = last?.status === 'rejected' && Date.now() - (last.decidedAt?.getTime() ?? 0) < refusedForMs;
    const waits = last?.status === 'pending' || (knocks && !isRefused && (await this.ask(caller, address, last)));
    // Late shows this sentence alone.
    const error = waits
      ? `${address} waits to be admitted: the orchestrator's owner can do that under Approvals.`
      : `The orchestrator's owner has not admitted ${address}.`;
    throw (ldap ?? radius)
      ? new OrchestratorError(
          'unauthorized',
          `Log in, or use a client key. ${error}`,
          'POST your username and password to /mcp/login, or send them as HTTP Basic.',
        )
      : new OrchestratorError('forbidden', error, 'Ask the owner to admit it, or for a client key.');
  }

  /** False if too many wait already, as when one computer tries many addresses. */
  private async ask(caller: Caller, address: string, last: Row | undefined): Promise<boolean> {
    if ((await this.store.find({ status: 'pending', ...aboutAdmission })).length >= limits.pendingApprovals)
      return false;
    await this.store.add({
      id: derivedId('admit', address, last?.id ?? ''),
      action: { kind: 'admit', address },
      caller,
    });
    return true;
  }

  /** The request of this address, if one waits. */
  async pendingFor(address: string): Promise<Row | undefined> {
    return (await this.store.find({ requester: `guest:${address}`, status: 'pending', ...aboutAdmission }, 1))[0];
  }
}
