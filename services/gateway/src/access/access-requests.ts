import { Injectable } from '@nestjs/common';
import { type AccessState, OrchestratorError, owner } from '@orchestrator/proto';
import { Approvals, plainYes } from '../approvals/approvals.ts';
import { addressFor, LanDoor, privateAddresses } from '../http/lan-door.ts';
import { Directories } from '../logins/directories.ts';
import { withListenHost } from '../settings/edit-config.ts';
import { Settings } from '../settings/settings.ts';
import { Admission } from './admission.ts';
import { Guests } from './guests.ts';
import { canonical } from './request-facts.ts';

const staleConfig = 'The config has an error. Until that is mended, no change to its `mcp` section is in force.';

/** What the owner does about who can reach the orchestrator. */
@Injectable()
export class AccessRequests {
  constructor(
    private readonly admission: Admission,
    private readonly approvals: Approvals,
    private readonly directories: Directories,
    private readonly door: LanDoor,
    private readonly guests: Guests,
    private readonly settings: Settings,
  ) {}

  async state(): Promise<AccessState> {
    await this.door.follow();
    const { access, status } = this.settings;
    const isStale = status.errors.some((error) => !access.problems.includes(error));
    return {
      listenHost: access.listenHost,
      setBy: access.listenVariable,
      lanOrigin: this.door.origin,
      mcpOnlyOrigin: this.door.mcpOnlyOrigin,
      autoAddress: addressFor('auto'),
      addresses: privateAddresses(),
      logins: (['ldap', 'radius'] as const).filter((method) => access[method]),
      loopbackGuests: access.loopbackGuests,
      guests: await this.guests.list(),
      allowed: { ldap: access.ldap?.allowedGroups, radius: access.radius?.allowedFilterIds },
      problems: [
        isStale ? staleConfig : [],
        ...access.problems,
        this.door.problem ?? [],
        ...this.directories.outages.values(),
      ].flat(),
    };
  }

  listenOn(host: string): Promise<AccessState> {
    const { listenVariable } = this.settings.access;
    if (listenVariable)
      throw new OrchestratorError(
        'conflict',
        `${listenVariable} is set, and overrides the config.`,
        'Change it, or unset it first.',
      );
    const own = privateAddresses();
    if (host !== 'loopback' && !addressFor(host))
      throw new OrchestratorError(
        'invalid_input',
        host === 'auto'
          ? 'This computer has no private IPv4 address on a real network.'
          : `${host} is not an address of this computer.`,
        own.length > 0 ? `Use one of: ${own.join(', ')}.` : 'Connect it to a network first.',
      );
    this.settings.saveConfig((text) => withListenHost(text, host === 'loopback' ? '127.0.0.1' : host));
    return this.state();
  }

  async admit(given: string): Promise<AccessState> {
    const address = canonical(given);
    const waiting = await this.admission.pendingFor(address);
    await (waiting
      ? this.approvals.decide(waiting.id, plainYes, owner)
      : this.approvals.ask({ kind: 'admit', address }, owner));
    return this.state();
  }

  async dismiss(address: string): Promise<AccessState> {
    await this.guests.dismiss(canonical(address));
    return this.state();
  }
}
