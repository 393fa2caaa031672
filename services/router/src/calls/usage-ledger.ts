import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { ServiceContext } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import type { Usage } from '@orchestrator/proto';
import type { PrismaClient } from '../generated/client.ts';
import type { Completion } from '../replies/read-reply.ts';

const flushMs = 1000;
const dayMs = 86_400_000;
const totals = ['calls', 'promptTokens', 'completionTokens', 'timedTokens', 'timedMs'] as const;

/** Totals of calls and tokens. They are written once a second, so that no call waits for the disk. */
@Injectable()
export class UsageLedger implements OnModuleDestroy {
  private unwritten = new Map<string, Usage>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database<PrismaClient>,
  ) {}

  record(backend: string, caller: string, { promptTokens = 0, completionTokens = 0, firstTokenAt }: Completion): void {
    const now = Date.now();
    const isTimed = firstTokenAt !== undefined && completionTokens > 1;
    this.keep({
      day: dayOf(now),
      backend,
      caller,
      calls: 1,
      promptTokens,
      completionTokens,
      timedTokens: isTimed ? completionTokens - 1 : 0,
      timedMs: isTimed ? Math.max(1, now - firstTokenAt) : 0,
    });
  }

  async list(days: number): Promise<Usage[]> {
    await this.flush();
    const dayBefore = dayOf(Date.now() - days * dayMs);
    const rows = await this.database.read((db) =>
      db.usage.findMany({
        where: { day: { gt: dayBefore } },
        orderBy: [{ day: 'desc' }, { backend: 'asc' }, { caller: 'asc' }],
      }),
    );
    const usages = new Map<string, Usage>();
    const stored = rows.map((row) => ({
      ...row,
      promptTokens: Number(row.promptTokens),
      completionTokens: Number(row.completionTokens),
      timedTokens: Number(row.timedTokens),
      timedMs: Number(row.timedMs),
    }));
    // Budgets hold while the disk is full.
    for (const usage of [...stored, ...this.unwritten.values()]) if (usage.day > dayBefore) addUp(usages, usage);
    return [...usages.values()];
  }

  onModuleDestroy(): Promise<void> {
    return this.flush();
  }

  private keep(usage: Usage): void {
    addUp(this.unwritten, usage);
    this.timer ??= setTimeout(() => void this.flush(), flushMs).unref();
  }

  private async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const usages = [...this.unwritten.values()];
    if (usages.length === 0) return;
    this.unwritten = new Map();
    try {
      await this.database.write(async (db) => {
        for (const usage of usages) await add(db, usage);
      });
    } catch (error) {
      this.context.log.warn({ err: error }, 'usage not recorded yet');
      for (const usage of usages) this.keep(usage);
    }
  }
}

function addUp(usages: Map<string, Usage>, usage: Usage): void {
  const key = JSON.stringify([usage.day, usage.backend, usage.caller]);
  const known = usages.get(key);
  if (known) for (const total of totals) known[total] += usage[total];
  else usages.set(key, { ...usage });
}

function add(db: PrismaClient, usage: Usage): Promise<unknown> {
  const { calls, promptTokens, completionTokens, timedTokens, timedMs, ...key } = usage;
  return db.usage.upsert({
    where: { day_backend_caller: key },
    create: usage,
    update: {
      calls: { increment: calls },
      promptTokens: { increment: promptTokens },
      completionTokens: { increment: completionTokens },
      timedTokens: { increment: timedTokens },
      timedMs: { increment: timedMs },
    },
  });
}

function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}
