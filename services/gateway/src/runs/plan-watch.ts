import { hash } from 'node:crypto';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Bus, reportProblem, ServiceContext } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import { files, operations, owner, withoutSpacing } from '@orchestrator/proto';
import { Approvals } from '../approvals/approvals.ts';
import { GatewayOptions } from '../gateway-options.ts';
import type { PrismaClient } from '../generated/client.ts';
import type { Call } from '../operations/call.ts';
import { Threads } from '../operations/threads.ts';
import { Settings } from '../settings/settings.ts';
import { Runs } from './runs.ts';

const pollMs = 1500;
const asOwner: Call = { caller: owner, isGone: () => false };

/** Starts a team for each plan that appears or changes in a watched folder's `plans/`. */
@Injectable()
export class PlanWatch implements OnApplicationBootstrap, OnModuleDestroy {
  /** By folder or file. Each is tried again at the next look. */
  private problems = new Map<string, string>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly approvals: Approvals,
    private readonly bus: Bus,
    private readonly database: Database<PrismaClient>,
    private readonly options: GatewayOptions,
    private readonly runs: Runs,
    private readonly settings: Settings,
    private readonly threads: Threads,
  ) {}

  get warnings(): string[] {
    return [...this.problems].map(([path, problem]) => `team.watch, ${path}: ${problem}`);
  }

  onApplicationBootstrap(): void {
    // A second gateway on the same state would start each plan twice.
    if (this.options.doors.extra) return;
    this.timer = setTimeout(() => void this.look().finally(() => this.timer?.refresh()), pollMs);
  }

  onModuleDestroy(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private async look(): Promise<void> {
    const problems = new Map<string, string>();
    const note =
      (path: string) =>
      (cause: unknown): [] => {
        const { error, nextStep } = reportProblem(this.context.log, cause);
        problems.set(path, `${error} ${nextStep}`);
        if (this.problems.get(path) !== problems.get(path)) this.context.log.warn({ path }, `plans not run: ${error}`);
        return [];
      };
    for (const cwd of this.settings.config?.team?.watch ?? [])
      for (const plan of await this.bus.call(files.plans, { cwd }, asOwner).catch(note(cwd)))
        await this.take(cwd, plan).catch(note(plan.path));
    this.problems = problems;
  }

  private async take(cwd: string, { path, text }: { path: string; text: string }): Promise<void> {
    const digest = hash('sha256', withoutSpacing(text));
    const seen = await this.database.read((db) => db.watchedPlan.findUnique({ where: { path } }));
    if (seen?.digest === digest) return;
    // The run of the plan as it was would go on building the wrong thing. It may be over, or deleted.
    if (seen) {
      await this.threads.cancel({ run_id: seen.runId }, asOwner).catch(() => undefined);
      await this.runs.get({ run_id: seen.runId, wait: true }, asOwner).catch(() => undefined);
      await this.approvals.withdraw({ runId: seen.runId }, owner);
    }
    const { id: runId } = await this.runs.team(
      operations.run_team.input.parse({ plan: text, cwd, wait: false }),
      asOwner,
    );
    await this.database.write((db) =>
      db.watchedPlan.upsert({ where: { path }, create: { path, digest, runId }, update: { digest, runId } }),
    );
  }
}
