import { randomUUID } from 'node:crypto';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { type Bus, readStream } from '@orchestrator/common';
import { runProcedures, streams } from '@orchestrator/proto';

/** The way to a tool server that is a program, which engine-manager runs for as long as this is open. */
export class BusTransport implements Transport {
  onmessage?: NonNullable<Transport['onmessage']>;
  onclose?: () => void;
  /** Why the server ended by itself. */
  failure: unknown;
  private readonly session = randomUUID();
  private readonly closing = new AbortController();

  constructor(
    private readonly bus: Bus,
    private readonly server: string,
  ) {}

  start(): Promise<void> {
    const started = Promise.withResolvers<undefined>();
    this.read(() => started.resolve(undefined))
      .catch((error: unknown) => started.reject((this.failure = error)))
      .finally(() => this.onclose?.());
    return started.promise;
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await this.bus.call(runProcedures.tellToolServer, { session: this.session, message });
  }

  close(): Promise<void> {
    this.closing.abort();
    return Promise.resolve();
  }

  private async read(onStart: () => void): Promise<void> {
    const { bus, server, session, closing } = this;
    for await (const messages of readStream(bus, streams.toolServer, { server, session }, closing)) {
      onStart();
      for (const message of messages) if (message) this.onmessage?.(message as JSONRPCMessage);
    }
  }
}
