import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { isIPv4 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Bus, errorCode, ServiceContext } from '@orchestrator/common';
import { isPrivateAddress } from '@orchestrator/proto';
import type { FastifyInstance } from 'fastify';
import { canonical } from '../access/request-facts.ts';
import { GatewayOptions } from '../gateway-options.ts';
import { Settings } from '../settings/settings.ts';

/** An address may come and go with the network. */
const lookAgainMs = 5000;
const mostConnections = 1024;
const virtualInterface = /^(docker|br-|virbr|podman|cni|lxc|lxd|vmnet|vboxnet|vEthernet|bridge|u?tun|tap|wg|zt)/i;

/** The likeliest first: those of real interfaces, and IPv4 before IPv6. */
export function privateAddresses(): string[] {
  return ownAddresses().map(({ address }) => address);
}

function ownAddresses(): { address: string; rank: number }[] {
  return Object.entries(networkInterfaces())
    .flatMap(([name, entries = []]) =>
      entries
        .filter(({ address }) => isPrivateAddress(address))
        .map(({ address }) => ({
          address: canonical(address),
          rank: 2 * Number(virtualInterface.test(name)) + Number(!isIPv4(address)),
        })),
    )
    .sort((a, b) => a.rank - b.rank);
}

/** The address that a listen host stands for now. `auto` never picks a container bridge or a VPN. */
export function addressFor(listenHost: string): string | undefined {
  if (listenHost === 'loopback') return undefined;
  const isMeant = ({ address, rank }: { address: string; rank: number }): boolean =>
    listenHost === 'auto' ? rank === 0 : address === canonical(listenHost);
  return ownAddresses().find(isMeant)?.address;
}

/** A second socket for the same routes, on one private address. Loopback is always served. */
@Injectable()
export class LanDoor implements OnModuleDestroy {
  /** As a Host header has it. */
  name: string | undefined;
  problem: string | undefined;
  private open: { address: string; server: Server } | undefined;
  private following: Promise<void> = Promise.resolve();
  private secondDoor: { origin: string | undefined; heardAt: number } | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly host: HttpAdapterHost,
    private readonly options: GatewayOptions,
    private readonly settings: Settings,
  ) {}

  get origin(): string | undefined {
    return this.name && `http://${this.name}:${String(this.options.doors.port)}`;
  }

  /** That of `npm run mcp:http`, which is another process with a listen host of its own. */
  get mcpOnlyOrigin(): string | undefined {
    return Date.now() - (this.secondDoor?.heardAt ?? 0) < 3 * lookAgainMs ? this.secondDoor?.origin : undefined;
  }

  /** Once the routes are ready. */
  start(): Promise<void> {
    this.bus.subscribe('settings.changed', () => void this.follow());
    this.bus.subscribe('gateway.mcp_door', ({ origin }) => (this.secondDoor = { origin, heardAt: Date.now() }));
    this.timer = setInterval(() => void this.follow(), lookAgainMs);
    return this.follow();
  }

  async onModuleDestroy(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    await this.following;
    this.open?.server.closeAllConnections();
    this.close();
  }

  /** Brings the socket in line with the settings. */
  follow(): Promise<void> {
    return (this.following = this.following.then(async () => {
      const problem = this.timer && (await this.reopen());
      if (problem && problem !== this.problem) this.context.log.warn(problem);
      this.problem = problem;
      if (this.options.doors.mcpOnly) this.bus.publish('gateway.mcp_door', { origin: this.origin });
    }));
  }

  private async reopen(): Promise<string | undefined> {
    const { listenHost } = this.settings.access;
    const address = addressFor(listenHost);
    if (address !== this.open?.address) this.close();
    if (listenHost === 'loopback' || this.open) return undefined;
    if (!address)
      return `This computer has ${listenHost === 'auto' ? 'no private IPv4 address on a real network' : `no address ${listenHost}`} now, so only loopback is served.`;
    const routes = this.host.httpAdapter.getInstance<FastifyInstance>();
    const server = createServer({ keepAliveTimeout: routes.server.keepAliveTimeout }, (request, response) =>
      routes.routing(request, response),
    );
    server.maxConnections = mostConnections;
    try {
      await once(server.listen(this.options.doors.port, address), 'listening');
    } catch (error) {
      return `Port ${String(this.options.doors.port)} cannot be opened on ${address} (${String(errorCode(error))}), so only loopback is served.`;
    }
    this.open = { address, server };
    this.name = isIPv4(address) ? address : `[${address}]`;
    return undefined;
  }

  private close(): void {
    const { server } = this.open ?? {};
    this.open = this.name = undefined;
    // The request that has closed the door may have come through it, and is still to be answered.
    if (server) setTimeout(() => server.closeAllConnections(), 1000).unref();
    server?.close();
  }
}
