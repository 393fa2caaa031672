import { Injectable } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import type { StreamEvent } from '@orchestrator/proto';

export interface Listener {
  onEvent(event: StreamEvent): void;
  /** Events may have been lost. */
  onGap(): void;
}

/** One subscription on the bus, shared by every reader. */
@Injectable()
export class EventHub {
  private readonly listeners = new Set<Listener>();

  constructor(bus: Bus) {
    bus.subscribe('events', (event) => {
      for (const listener of this.listeners) listener.onEvent(event);
    });
    for (const change of ['disconnect', 'reconnect'] as const) {
      bus.on(change, () => {
        for (const listener of this.listeners) listener.onGap();
      });
    }
  }

  /** Returns the function that stops listening. */
  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
