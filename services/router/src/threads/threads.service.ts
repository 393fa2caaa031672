import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Bus, replicaId } from '@orchestrator/common';
import {
  type Caller,
  type Input,
  isImage,
  limits,
  type Message,
  OrchestratorError,
  type procedures,
  type Thread,
  type ThreadSummary,
  type Operations,
} from '@orchestrator/proto';
import { Router } from '../routing/router.ts';
import { Executor } from '../runs/executor.ts';
import { RunStore, type RunWithSteps } from '../runs/run.store.ts';
import type { Plan } from '../strategies/plan.ts';
import { describe, readUpload } from './attachments.ts';
import { chooseFolder, withFolder } from './folder.ts';
import type { NewTurn, StoredTurn } from './new-turn.ts';
import { questionOf } from './question.ts';

import { type ThreadPage, ThreadStore } from './thread.store.ts';
import { stepMessage, summaryOf, userMessage } from './views.ts';

@Injectable()
export class ThreadsService {
  constructor(
    private readonly router: Router,
    private readonly bus: Bus,
    private readonly executor: Executor,
    private readonly runs: RunStore,
    private readonly store: ThreadStore,
  ) {}

  /** Returns the thread with only the new turn in it. */
  async startTurn(input: Input<typeof procedures.startTurn>, caller: Caller): Promise<Thread> {
    const files = await Promise.all((input.attachments ?? []).map(readUpload));
    const question = questionOf(input, files);
    const { wrap } = question;
    // Late keeps a thread's id for good, and would fail on every send once the thread is deleted.
    const known = input.thread_id
      ? await this.store.get(input.thread_id, caller).catch((error: unknown) => {
          if (wrap && error instanceof OrchestratorError) return undefined;
          throw error;
        })
      : undefined;
    const newPin = input.pin?.trim() || undefined;
    const pin = newPin ?? known?.pin ?? 'auto';
    const model = input.model || (newPin ? undefined : (known?.model ?? undefined));
    const request = {
      words: question.message,
      ...(question.addressee ? { pin: question.addressee } : { pin, model }),
      caller,
      localOnly: question.localOnly || (known?.localOnly ?? false),
      keptLocal: question.keptLocal || (known?.keptLocal ?? false),
      spoken: known ? summaryOf(known).agents : [],
      modelsOnly: files.length > 0,
      needs: files.some(isImage) ? ('one model' as const) : undefined,
    };
    const cwd = input.cwd?.trim() ?? known?.workspaceDir ?? undefined;
    const { hasDefaultFolder: hasDefault } = (await this.router.roster()).settings;
    // Late names its folder outright. A path in the operator's words is on some device.
    const wish = wrap ? { cwd, words: '', hasDefault: false } : { cwd, words: question.message, hasDefault };
    const [routed, folder] = await Promise.all([
      wrap ? this.router.planForLate(request, wrap.rules) : this.router.plan(request),
      chooseFolder(this.bus, wish, caller),
    ]);
    const plan: Plan = {
      ...withFolder(routed, folder, question.message),
      caller,
      attachments: files.length > 0 ? files.map(describe) : undefined,
      late: wrap && (wrap.continues ? 'continuation' : 'question'),
      repository: input.repo_url ? { url: input.repo_url, branch: input.branch } : undefined,
    };
    const turn = { runId: input.runId, notAfter: input.notAfter, threadId: known?.id, question, pin, model, plan };
    return {
      ...(await this.begin({ ...turn, afterTurn: input.after_turn, workspaceDir: folder.root ?? cwd }, caller)),
      note: folder.note,
    };
  }

  /** Stores a turn that has been routed, and starts or queues it. */
  async begin(turn: NewTurn, caller: Caller): Promise<Thread> {
    const { thread, run } = await this.accept(turn, caller);

    if (run.status === 'running') this.executor.enqueue(run.id);
    this.bus.publish('events', { type: 'thread.changed', thread: summaryOf(thread) });
    const messages = storedMessages(run, 'waiting');
    for (const message of messages)
      this.bus.publish('events', { type: 'message.changed', threadId: thread.id, message });
    return this.present({ thread, runs: [run] }, caller, messages);
  }

  /** What `startTurn` answered, or would have. */
  async findTurn(runId: string, caller: Caller): Promise<Thread | null> {
    const run = await this.runs.findWhole(runId);
    return run && this.present({ thread: run.thread, runs: [run] }, caller);
  }

  async stop(runId: string, caller: Caller): Promise<void> {
    await this.executor.stop(await this.runs.requestStop(runId, caller));
  }

  async get(id: string, caller: Caller, beforeTurn?: number): Promise<Thread> {
    const page = await this.store.page(id, caller, beforeTurn);
    const running = page.runs.find(({ status }) => status === 'running');
    if (!running) return this.present(page, caller);
    const live = await this.executor.openMessages(running);
    // With nothing live, the run has either lost its replica or ended a moment ago.
    return live?.length
      ? this.present(page, caller, live)
      : this.present(await this.store.page(id, caller, beforeTurn), caller);
  }

  async update(
    { thread_id: id, title, local_only }: Input<Operations['chat_update']>,
    caller: Caller,
  ): Promise<ThreadSummary> {
    const change = { title: title?.replaceAll(/\s+/g, ' '), keepLocal: local_only === true };
    const thread = summaryOf(await this.store.update(id, change, caller));
    this.bus.publish('events', { type: 'thread.changed', thread });
    return thread;
  }

  async delete(id: string, caller: Caller): Promise<void> {
    const active = await this.store.delete(id, caller);
    this.bus.publish('events', { type: 'thread.deleted', id });
    if (active) await this.executor.interrupt(active);
  }

  private async accept(turn: NewTurn, caller: Caller): Promise<StoredTurn> {
    try {
      return await this.store.addTurn(turn, caller, async (claimed) => {
        this.executor.begin(claimed);
        // Lets the request reach the socket before the writes, which block.
        await sleep(1);
      });
    } catch (error) {
      void this.executor.interrupt({ id: turn.runId, holder: replicaId });
      throw error;
    }
  }

  private present({ thread, runs }: ThreadPage, caller: Caller, live: Message[] = []): Thread {
    const turns = runs.map((run) =>
      storedMessages(run, 'resuming').map((stored) => live.find(({ id }) => id === stored.id) ?? stored),
    );
    const shown =
      caller.role === 'owner'
        ? turns
        : turns.map((turn) => turn.map((message) => ({ ...message, deviceOutput: undefined })));
    const messages = latestThatFit(shown).flat();
    const firstTurn = messages[0]?.turn ?? 1;
    return {
      ...summaryOf(thread),
      messages,
      earlierBefore: firstTurn > 1 ? firstTurn : undefined,
      approvalRequired: false,
    };
  }
}

function storedMessages(run: RunWithSteps, ifClaimed: 'waiting' | 'resuming'): Message[] {
  const waitingFor = run.status === 'queued' ? 'queued' : ifClaimed;
  return [userMessage(run), ...run.steps.map((step) => stepMessage(run, step, waitingFor))];
}

/** Keeps a page within what the bus can carry. The latest turn is always in it. */
function latestThatFit(turns: Message[][]): Message[][] {
  let bytes = 0;
  const overflowAt = turns.findLastIndex(
    (turn) => (bytes += Buffer.byteLength(JSON.stringify(turn))) > limits.pageBytes,
  );
  return turns.slice(Math.min(overflowAt + 1, turns.length - 1));
}
