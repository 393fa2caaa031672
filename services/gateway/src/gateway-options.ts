import type { Environment } from '@orchestrator/common';

export interface Doors {
  port: number;
  /** No GUI and no `/v1`. `/api` stays, for the command line and for Late's two calls. */
  mcpOnly?: boolean;
  /** One more port for a stack that has its gateway, which alone hands out the settings. */
  extra?: boolean;
}

export class GatewayOptions {
  readonly host = '127.0.0.1';
  readonly origin: string;
  readonly mcpUrl: string;
  /** For the welcome. */
  lanOriginAtStart: string | undefined;

  constructor(
    readonly doors: Doors,
    /** The environment that the product was started with, keys included. */
    readonly environment: Environment,
  ) {
    this.origin = `http://${this.host}:${String(doors.port)}`;
    this.mcpUrl = `${this.origin}/mcp`;
  }
}
