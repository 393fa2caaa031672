import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Bus, ServiceContext } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import type { PrismaClient } from '../generated/client.ts';
import type { OnWait } from './patience.ts';

/** The places of a replica that has died are free after this long. */
const leaseMs = 10_000;
const renewMs = 2000;

interface Waiter {
  backend: string;
  limit: number;
  admit: () => void;
}

/**
 * Each backend's concurrency limit, across replicas. A call takes a numbered ticket in the database, and may begin
 * once it is among the backend's first `limit`. A backend with no limit never comes here.
 */
@Injectable()
export class Slots implements OnModuleDestroy {
  private readonly tickets = new Set<number>();
  private readonly waiters = new Map<number, Waiter>();
  private readonly renewal = setInterval(() => this.inBackground(this.renew()), renewMs);

  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly database: Database<PrismaClient>,
  ) {
    bus.subscribe('router.slot_freed', () => this.inBackground(this.admit()));
  }

  onModuleDestroy(): void {
    clearInterval(this.renewal);
  }

  /** Resolves with the function that frees the place: when it is this call's turn, or at once if `signal` aborts. */
  async take(backend: string, limit: number, signal: AbortSignal, onWait?: OnWait): Promise<() => void> {
    const { id, ahead } = await this.database.write(async (db) => ({
      ahead: await db.slot.count({ where: { backend, expiresAt: { gt: new Date() } } }),
      ...(await db.slot.create({ data: { backend, expiresAt: leaseEnd() }, select: { id: true } })),
    }));
    this.tickets.add(id);
    if (ahead >= limit && !signal.aborted) {
      onWait?.('slot');
      const { promise: turn, resolve } = Promise.withResolvers<undefined>();
      const admit = (): void => resolve(undefined);
      this.waiters.set(id, { backend, limit, admit });
      signal.addEventListener('abort', admit);
      await turn;
      signal.removeEventListener('abort', admit);
      this.waiters.delete(id);
      onWait?.(undefined);
    }
    return () => this.inBackground(this.free(id));
  }

  private async free(id: number): Promise<void> {
    this.tickets.delete(id);
    await this.database.write((db) =>
      db.slot.deleteMany({ where: { OR: [{ id }, { expiresAt: { lt: new Date() } }] } }),
    );
    this.bus.publish('router.slot_freed', {});
  }

  private async admit(): Promise<void> {
    const limits = new Map([...this.waiters.values()].map(({ backend, limit }) => [backend, limit]));
    for (const [backend, limit] of limits) {
      const first = await this.database.read((db) =>
        db.slot.findMany({ where: { backend, expiresAt: { gt: new Date() } }, orderBy: { id: 'asc' }, take: limit }),
      );
      // A ticket ahead of these has lapsed, as when the machine slept, and would otherwise wait for ever.
      const lastAdmitted = first.length < limit ? Infinity : (first.at(-1)?.id ?? 0);
      for (const [id, waiter] of this.waiters) if (waiter.backend === backend && id <= lastAdmitted) waiter.admit();
    }
  }

  private async renew(): Promise<void> {
    if (this.tickets.size === 0) return;
    const where = { id: { in: [...this.tickets] } };
    await this.database.write((db) => db.slot.updateMany({ where, data: { expiresAt: leaseEnd() } }));
    await this.admit();
  }

  /** A failure is made up for by the next renewal, or by the lease running out. */
  private inBackground(work: Promise<void>): void {
    work.catch((error: unknown) => this.context.log.warn({ err: error }, 'concurrency slots not updated'));
  }
}

function leaseEnd(): Date {
  return new Date(Date.now() + leaseMs);
}
