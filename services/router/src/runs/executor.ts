import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import {
  Bus,
  replicaId,
  ServiceContext,
  TicketGate,
  traced,
  withRequestId,
  withTraceParent,
  WorkQueue,
} from '@orchestrator/common';
import { approvalProcedures, type Message, procedures, type Settlement } from '@orchestrator/proto';
import { Backends } from '../backends/backends.ts';
import { ModelCalls } from '../calls/model-calls.ts';
import type { Run } from '../generated/client.ts';
import { holdsDeviceOutput } from '../late/device-output.ts';
import { ControlAnswers } from '../routing/control-answers.ts';
import { Embedder } from '../search/embedder.ts';
import { eventsOnEnd, stepMessage, summaryOf } from '../threads/views.ts';
import { Toolboxes } from '../tools/toolboxes.ts';
import { Execution } from './execution.ts';
import { hasEnded } from './progress.ts';
import { type ClaimedRun, planOf, RunStore, type RunWithSteps } from './run.store.ts';
import { type Addition, notYet, settled as settledBy } from './settlement.ts';
import type { Surroundings } from './stage.ts';

const standingCheckMs = 2000;
/** After a restart of the bus, a living holder needs a moment to be reachable again. */
const reconnectGraceMs = 3000;

type Outcome = 'done' | 'later';

interface Held {
  execution: Execution;
  settled: Promise<Outcome>;
}

/** Takes runs from the work queue, and knows how to reach a run whichever replica holds it. */
@Injectable()
export class Executor implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly held = new Map<string, Held>();
  private readonly world: Surroundings;
  private reconnectedAt = 0;

  constructor(
    { log }: ServiceContext,
    gate: TicketGate,
    backends: Backends,
    calls: ModelCalls,
    control: ControlAnswers,
    embedder: Embedder,
    toolboxes: Toolboxes,
    private readonly bus: Bus,
    private readonly queue: WorkQueue,
    private readonly store: RunStore,
  ) {
    bus.on('reconnect', () => (this.reconnectedAt = Date.now()));
    this.world = {
      bus,
      gate,
      store,
      backends,
      calls,
      control,
      embedder,
      toolboxes,
      log,
      publish: (event): void => {
        bus.publish('events', event);
      },
    };
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.queue.start({ unfinished: () => this.store.active(), work: (id) => this.work(id) });
  }

  async onModuleDestroy(): Promise<void> {
    this.queue.stop();
    for (const { execution } of this.held.values()) execution.abandon();
    await Promise.all([...this.held.values()].map(({ settled }) => settled));
  }

  /** Starts a run that this replica claimed as it accepted it, which spares the first token a trip through the queue. */
  begin(claimed: ClaimedRun): void {
    void this.hold(claimed);
  }

  /** Also for a run that has begun: if its holder dies, the queue hands it to another replica. */
  enqueue(runId: string): void {
    this.queue.add(runId);
  }

  /** The replies being written, or null if no living replica holds the run. */
  async openMessages({ id, holder }: Pick<Run, 'id' | 'holder'>): Promise<Message[] | null> {
    if (holder === null) return null;
    if (holder === replicaId) return this.held.get(id)?.execution.openMessages() ?? null;
    return this.bus.call(procedures.liveMessages, { runId: id }, { replica: holder }).catch(() => null);
  }

  /** Closes the run's model requests and waits for its end. False if no living replica holds it. */
  async interrupt({ id, holder }: Pick<Run, 'id' | 'holder'>): Promise<boolean> {
    if (holder === null) return false;
    if (holder !== replicaId)
      return this.bus.call(procedures.stopRun, { runId: id }, { replica: holder }).catch(() => false);
    const held = this.held.get(id);
    held?.execution.stop();
    await held?.settled;
    return held !== undefined;
  }

  /** Notes a decision in its run, and goes on with the run if the model has more to do. */
  async settle(settlement: Settlement): Promise<void> {
    const { runId } = settlement;
    if (holdsDeviceOutput(settlement.outcome)) await this.store.keepLocal(runId);
    const run = await this.store.standing(runId);
    if (run?.status !== 'running' || !run.holder)
      return this.extend(runId, (known) => {
        if (!hasEnded(known.status)) throw notYet();
        return settledBy(known, planOf(known), settlement);
      });
    if (!(await this.bus.call(approvalProcedures.settleHeld, settlement, { replica: run.holder }))) throw notYet();
  }

  async settleHeld(settlement: Settlement): Promise<boolean> {
    return (await this.held.get(settlement.runId)?.execution.settle(settlement)) ?? false;
  }

  /** Adds steps to a run that has ended or waits, and goes on with it if one of them is open. */
  async extend(runId: string, add: (run: RunWithSteps) => Addition | undefined): Promise<void> {
    const result = await this.store.extend(runId, add);
    if (!result) return;
    const { run, thread, added } = result;
    for (const step of added)
      this.world.publish({ type: 'message.changed', threadId: thread.id, message: stepMessage(run, step, 'queued') });
    this.world.publish({ type: 'thread.changed', thread: summaryOf(thread) });
    if (run.status === 'cancelled') this.world.publish({ type: 'run.ended', runId, status: run.status });
    if (thread.activeRunId !== run.id) return;
    // The queue may still hold the job from before the wait, and would then drop this one until its next sweep.
    await this.held.get(run.id)?.settled;
    const claimed = await this.store.claim(run.id, run.attempt);
    if (claimed) this.begin(claimed);
    this.enqueue(run.id);
  }

  /** Ends a run whose stop is stored. One that nobody holds is claimed here, and ends without asking a model. */
  async stop(run: Run): Promise<void> {
    if (!hasEnded(run.status) && !(await this.interrupt(run))) await this.work(run.id);
  }

  private async work(id: string): Promise<Outcome> {
    const held = this.held.get(id);
    if (held) return held.settled;
    const run = await this.store.findWhole(id);
    if (!run) return 'done';
    if (hasEnded(run.status)) {
      // Its holder may have died between the commit and telling anyone.
      for (const event of eventsOnEnd(run.thread, run, run.steps)) this.world.publish(event);
      if (run.thread.activeRunId) this.enqueue(run.thread.activeRunId);
      return 'done';
    }
    if (await this.mayBeHeld(run)) return 'later';
    const claimed = await this.store.claim(id, run.attempt);
    return claimed ? this.hold(claimed) : 'later';
  }

  private async mayBeHeld(run: Run): Promise<boolean> {
    if (run.holder === null) return false;
    if (await this.openMessages(run)) return true;
    return !this.bus.isConnected || Date.now() - this.reconnectedAt < reconnectGraceMs;
  }

  private hold(claimed: ClaimedRun): Promise<Outcome> {
    const { run } = claimed;
    const execution = new Execution(claimed, this.world);
    const settled = withRequestId(run.requestId ?? undefined, () =>
      withTraceParent('router', run.traceParent, () =>
        traced(`run ${run.kind}`, { 'orchestrator.run': run.id }, () => this.execute(run, execution)),
      ),
    );
    this.held.set(run.id, { execution, settled });
    return settled;
  }

  private async execute(run: Run, execution: Execution): Promise<Outcome> {
    // Catches what the bus failed to deliver: a stop, or for a replica that was frozen, that it has been replaced.
    const standingCheck = setInterval(() => {
      this.store.standing(run.id).then(
        (standing) => {
          if (standing?.attempt !== run.attempt) execution.abandon();
          else if (standing.stopRequested) execution.stop();
        },
        () => undefined,
      );
    }, standingCheckMs);
    try {
      const thread = await execution.finish();
      if (thread?.activeRunId) this.enqueue(thread.activeRunId);
      return thread ? 'done' : 'later';
    } catch (error) {
      this.world.log.error({ err: error, runId: run.id }, 'run not stored; it will be tried again');
      return 'later';
    } finally {
      clearInterval(standingCheck);
      if (this.held.get(run.id)?.execution === execution) this.held.delete(run.id);
    }
  }
}
