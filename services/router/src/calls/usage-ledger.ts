import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { ServiceContext } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import type { Usage } from '@orchestrator/proto';
import type { PrismaClient } from '../generated/client.ts';
import type { Completion } from '../replies/read-reply.ts';

const flushMs = 1000;
const dayMs = 86_400_000;
const unused = { calls: 0, promptTokens: 0, completionTokens: 0, timedTokens: 0, timedMs: 0 };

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
    const day = dayOf(Date.now());
    const key = JSON.stringify([day, backend, caller]);
    const usage = this.unwritten.get(key) ?? { day, backend, caller, ...unused };
    usage.calls++;
    usage.promptTokens += promptTokens;
    usage.completionTokens += completionTokens;
    if (firstTokenAt !== undefined && completionTokens > 1) {
      usage.timedTokens += completionTokens - 1;
      usage.timedMs += Math.max(1, Date.now() - firstTokenAt);
    }
    this.unwritten.set(key, usage);
    this.timer ??= setTimeout(() => void this.flush(), flushMs);
  }

  async list(days: number): Promise<Usage[]> {
    await this.flush();
    const rows = await this.database.read((db) =>
      db.usage.findMany({
        where: { day: { gt: dayOf(Date.now() - days * dayMs) } },
        orderBy: [{ day: 'desc' }, { backend: 'asc' }, { caller: 'asc' }],
      }),
    );
    return rows.map((row) => ({
      ...row,
      promptTokens: Number(row.promptTokens),
      completionTokens: Number(row.completionTokens),
      timedTokens: Number(row.timedTokens),
      timedMs: Number(row.timedMs),
    }));
  }

  onModuleDestroy(): Promise<void> {
    return this.flush();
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
      this.context.log.warn({ err: error }, 'usage not recorded');
    }
  }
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
