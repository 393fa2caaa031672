import type { Environment } from '@orchestrator/common';

export class GatewayOptions {
  readonly host = '127.0.0.1';
  readonly origin: string;
  readonly mcpUrl: string;

  constructor(
    readonly port: number,
    /** The environment that the product was started with, keys included. */
    readonly environment: Environment,
  ) {
    this.origin = `http://${this.host}:${String(port)}`;
    this.mcpUrl = `${this.origin}/mcp`;
  }
}
