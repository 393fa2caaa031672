import { Injectable } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import {
  files,
  holdsUpStep,
  type Input,
  limits,
  type Operations,
  operations,
  OrchestratorError,
  type Output,
  owner,
  type Thread,
} from '@orchestrator/proto';
import { ApprovalStore } from '../approvals/approval.store.ts';
import { Approvals } from '../approvals/approvals.ts';
import { EventHub } from '../events/event-hub.ts';
import { Captures } from '../late/captures.ts';
import type { Call } from './call.ts';
import { exportThread } from './export-thread.ts';
import { reread, RunWatch } from './run-watch.ts';
import { sendMessage } from './send-message.ts';

/** The operations on a thread, which the router holds, together with its approvals, which the gateway does. */
@Injectable()
export class Threads {
  constructor(
    private readonly bus: Bus,
    private readonly hub: EventHub,
    private readonly approvals: Approvals,
    private readonly store: ApprovalStore,
    private readonly captures: Captures,
  ) {}

  async send(input: Input<Operations['chat_send']>, call: Call): Promise<Thread> {
    if (input.thread_id && input.after_turn !== undefined)
      await this.endWaitsAfter(input.thread_id, input.after_turn, call);
    return this.approvals.onThread(
      await sendMessage(this.bus, this.hub, { ...input, captures: this.captures.namedIn(input.message) }, call),
    );
  }

  async get(input: Input<Operations['chat_get']>, { caller }: Call): Promise<Thread> {
    return this.approvals.onThread(await this.bus.call(operations.chat_get, input, { caller }));
  }

  async export(
    { thread_id, format }: Input<Operations['chat_export']>,
    { caller }: Call,
  ): Promise<Output<Operations['chat_export']>> {
    const pages: Thread[] = [];
    do
      pages.unshift(
        await this.bus.call(operations.chat_get, { thread_id, before_turn: pages[0]?.earlierBefore }, { caller }),
      );
    while (pages[0]?.earlierBefore);
    return exportThread({ ...(pages[0] as Thread), messages: pages.flatMap(({ messages }) => messages) }, format);
  }

  async delete(input: Input<Operations['chat_delete']>, { caller }: Call): Promise<Output<Operations['chat_delete']>> {
    const deleted = await this.bus.call(operations.chat_delete, input, { caller });
    await this.approvals.withdraw({ threadId: deleted.id }, caller);
    // Without its thread a draft is out of reach, so a failure here only leaves some bytes behind.
    await this.bus.call(files.forgetThread, { threadId: deleted.id }).catch(() => undefined);
    return deleted;
  }

  async cancel(input: Input<Operations['cancel_run']>, { caller }: Call): Promise<Output<Operations['cancel_run']>> {
    const run = await this.bus.call(operations.cancel_run, input, { caller });
    return (await this.approvals.withdraw({ runId: run.id }, caller, holdsUpStep))
      ? { ...run, status: 'cancelled' }
      : run;
  }

  /** A command must not wait for Approve on behalf of a message that has been taken back. */
  private async endWaitsAfter(thread_id: string, turn: number, call: Call): Promise<void> {
    const waits = (await this.store.find({ threadId: thread_id, status: 'pending' })).filter(({ action }) =>
      holdsUpStep(action),
    );
    const { messages = [] } = waits.length > 0 ? await this.get({ thread_id }, call) : {};
    for (const { runId } of waits)
      if (runId && messages.some((message) => message.runId === runId && message.turn > turn))
        await this.cancel({ run_id: runId }, call);
  }

  async approve(
    { thread_id, approval_id, ...decision }: Input<Operations['chat_approve']>,
    call: Call,
  ): Promise<Thread> {
    const giveUpAt = Date.now() + limits.waitMs;
    const thread = await this.get({ thread_id }, call);
    const id = approval_id ?? thread.pendingApproval?.id;
    const { runId, threadId } = id ? await this.store.get(id, owner) : {};
    if (!id || !runId || threadId !== thread_id)
      throw new OrchestratorError(
        'conflict',
        'Nothing in this thread waits for Approve.',
        'list_approvals shows what does.',
      );
    const watch = new RunWatch(this.bus, this.hub, runId, call);
    try {
      await this.approvals.decide(id, decision, call.caller);
      return await this.approvals.onThread(await watch.outcome(await reread(this.bus, thread, call), giveUpAt));
    } finally {
      watch.close();
    }
  }
}
