import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import {
  actsDirectly,
  type Input,
  isUnderWay,
  limits,
  type Operations,
  operations,
  type Order,
  OrchestratorError,
  type Output,
  type Run,
  type RunDetail,
  runProcedures,
  runSchema,
} from '@orchestrator/proto';
import { Allowances } from '../approvals/allowances.ts';
import { ApprovalStore } from '../approvals/approval.store.ts';
import { Approvals } from '../approvals/approvals.ts';
import { EventHub } from '../events/event-hub.ts';
import { acknowledged } from '../operations/acknowledged.ts';
import type { Call } from '../operations/call.ts';
import { RunWatch, unlessAway } from '../operations/run-watch.ts';
import { Settings } from '../settings/settings.ts';

/** The operations on a run, which the router holds, together with the waiting and its approvals, which the gateway does. */
@Injectable()
export class Runs {
  constructor(
    private readonly allowances: Allowances,
    private readonly approvals: Approvals,
    private readonly bus: Bus,
    private readonly hub: EventHub,
    private readonly settings: Settings,
    private readonly store: ApprovalStore,
  ) {}

  start(order: Order, call: Call, runId: string = randomUUID()): Promise<Run> {
    const { caller } = call;
    return this.watched(runId, order.input.wait, call, () =>
      acknowledged(
        runProcedures.start,
        (notAfter) => this.bus.call(runProcedures.start, { order, runId, notAfter }, { caller }),
        async () => (await this.bus.call(operations.list_runs, { id: runId }, { caller }))[0],
      ),
    );
  }

  async workflow(input: Input<Operations['run_workflow']>, call: Call): Promise<Output<Operations['run_workflow']>> {
    const run = await this.start({ kind: 'workflow', input }, call);
    const runs = await this.bus.call(runProcedures.parts, { runId: run.id }, call).catch(unlessAway<Run[]>([]));
    return { ...run, workflow: run.workflowId ?? input.workflow, summary: run.text, runs };
  }

  /** A test command that the owner has typed or configured needs no second yes. */
  async team(given: Input<Operations['run_team']>, call: Call): Promise<Run> {
    const allow = async (id: string): Promise<void> => {
      if (actsDirectly(call.caller)) await this.allowances.add(id, given.test_command ?? '');
    };
    const runId = randomUUID();
    await allow(runId);
    const input = { ...given, wait: false };
    const run = await this.start({ kind: 'team', input }, call, runId);
    if (run.id !== runId && given.test_command) await allow(run.id);
    return this.watched(run.id, given.wait, call, () => this.read(run, call));
  }

  async route(input: Input<Operations['route_task']>, call: Call): Promise<Output<Operations['route_task']>> {
    const choice = await this.bus.call(runProcedures.choose, input, call);
    return { ...choice, run: input.run ? await this.start({ kind: 'routed', input }, call) : undefined };
  }

  retry(input: Input<Operations['retry_run']>, call: Call): Promise<Run> {
    return this.watched(input.run_id, input.wait, call, () => this.bus.call(runProcedures.retry, input, call));
  }

  record({ run_id, step, outcome, output, wait }: Input<Operations['record_execution']>, call: Call): Promise<Run> {
    return this.watched(run_id, wait, call, async () => {
      const run = runSchema.parse(await this.bus.call(operations.get_run, { run_id }, call));
      const gates = (await this.store.find({ runId: run.id, status: 'pending' })).flatMap((row) =>
        row.action.kind === 'gate' && row.action.records ? { row, id: row.action.step } : [],
      );
      const [gate, another] = gates.filter(({ id }) => step === undefined || id === step);
      if (!gate || another) {
        const error = another
          ? 'Several gates wait for a record.'
          : `No gate${step ? ` "${step}"` : ''} of that run waits for a record.`;
        throw new OrchestratorError(
          'conflict',
          error,
          gates.length > 0
            ? `Give step as one of: ${gates.map(({ id }) => id).join(', ')}.`
            : 'get_run shows what does.',
        );
      }
      await this.approvals.record(gate.row, outcome === 'succeeded', output, call.caller);
      return this.read(run, call);
    });
  }

  get({ run_id, wait }: Input<Operations['get_run']>, call: Call): Promise<RunDetail> {
    const read = (): Promise<RunDetail> => this.bus.call(operations.get_run, { run_id }, call);
    return this.watched(run_id.split('.')[0] ?? '', wait, { ...call, onText: undefined }, read, (run) =>
      read().catch(unlessAway(run)),
    );
  }

  async list(input: Input<Operations['list_runs']>, call: Call): Promise<Run[]> {
    return this.withApprovals(await this.bus.call(operations.list_runs, input, call));
  }

  private async read(run: Run, call: Call): Promise<Run> {
    const now = runSchema.parse(
      await this.bus.call(operations.get_run, { run_id: run.id }, call).catch(unlessAway(run)),
    );
    return { ...now, note: [...new Set([run.note, now.note])].filter(Boolean).join(' ') || undefined };
  }

  private async watched<View extends Run>(
    runId: string,
    wait: boolean | undefined,
    call: Call,
    begin: () => Promise<View>,
    reread?: (view: View) => Promise<View>,
  ): Promise<View> {
    const waits = wait ?? this.settings.config?.defaults?.wait ?? true;
    const since = new Date();
    const giveUpAt = waits ? since.getTime() + limits.waitMs : 0;
    const watch = new RunWatch(this.bus, this.hub, runId, call);
    try {
      const begun = await begin();
      const read = reread ?? (async (): Promise<View> => (await this.read(begun, call)) as View);
      let last = await watch.until(begun, isUnderWay, read, giveUpAt);
      let [shown = last] = await this.withApprovals([last]);
      // A decision is stored before its run hears of it, and meanwhile the run would look as if it were over.
      if (!isUnderWay(last) && (await this.approvals.deliverDecisions(runId, since))) {
        last = await watch.until(await read(last), isUnderWay, read, giveUpAt);
        [shown = last] = await this.withApprovals([last]);
      }
      return {
        ...shown,
        note:
          [shown.note, waits && isUnderWay(shown) && 'It is still running. Poll get_run.'].filter(Boolean).join(' ') ||
          undefined,
      };
    } finally {
      watch.close();
    }
  }

  private async withApprovals<View extends Run>(runs: View[]): Promise<View[]> {
    const pending = await this.store.find({ runId: { in: runs.map(({ id }) => id) }, status: 'pending' });
    return runs.map((run) => {
      const own = pending.filter(({ runId }) => runId === run.id).reverse();
      const asks = own.map(({ action, summary }) =>
        action.kind === 'gate' && action.records
          ? `${summary} Then call record_execution.`
          : `Waiting for Approve: ${summary.replace(/(?<![.?!])$/, '.')}  ${this.approvals.whereToApprove()}`,
      );
      const note = [run.note, ...asks.slice(0, 5)].filter(Boolean).join(' ') || undefined;
      return { ...run, note, approvalRequired: own.length > 0, approvalIds: own.map(({ id }) => id) };
    });
  }
}
