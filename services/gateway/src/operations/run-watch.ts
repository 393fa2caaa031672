import type { Bus } from '@orchestrator/common';
import { isOpen, operations, OrchestratorError, type Thread } from '@orchestrator/proto';
import type { EventHub } from '../events/event-hub.ts';
import { AnswerText } from './answer-text.ts';
import type { Call } from './call.ts';

/** The thread is also looked at this often, in case the event that ends the run was lost. */
const recheckMs = 3000;

/** Waits for a run at the gateway, so that no request on the bus outlives its short deadline. Make it before the run. */
export class RunWatch {
  readonly close: () => void;
  private arrival = Promise.withResolvers<unknown>();
  private readonly answer: AnswerText | undefined;

  constructor(
    private readonly bus: Bus,
    hub: EventHub,
    private readonly runId: string,
    private readonly call: Call,
    { everyChange = false } = {},
  ) {
    this.answer = call.onText && new AnswerText(call.onText);
    this.close = hub.listen({
      onEvent: (event) => {
        const about = 'message' in event ? event.message : event;
        if (!('runId' in about) || about.runId !== runId) return;
        if (event.type === 'run.ended' || (everyChange && event.type === 'message.changed'))
          this.arrival.resolve(undefined);
        this.answer?.read(event);
      },
      onGap: () => this.arrival.resolve(undefined),
    });
  }

  isAnswering({ messages }: Thread): boolean {
    return messages.some((message) => message.runId === this.runId && isOpen(message));
  }

  /** Resolves when the run may have moved on since the last call. */
  async news(giveUpAt: number): Promise<void> {
    const timer = setTimeout(this.arrival.resolve, Math.min(recheckMs, giveUpAt - Date.now()));
    await this.arrival.promise;
    clearTimeout(timer);
    this.arrival = Promise.withResolvers();
  }

  async until<View>(
    first: View,
    isOpenStill: (view: View) => boolean,
    read: (view: View) => Promise<View>,
    giveUpAt: number,
  ): Promise<View> {
    let view = first;
    while (isOpenStill(view) && Date.now() < giveUpAt && !this.call.isGone()) {
      await this.news(giveUpAt);
      view = await read(view);
    }
    return view;
  }

  /** The thread once the run has ended, or as it stands when the time is up or the caller has gone. */
  async outcome(started: Thread, giveUpAt: number): Promise<Thread> {
    const thread = await this.until(
      started,
      (known) => this.isAnswering(known),
      (known) => reread(this.bus, known, this.call),
      giveUpAt,
    );
    const last = thread.messages.findLast(({ runId, phase }) => runId === this.runId && phase !== 'approval');
    if (last && !isOpen(last)) this.answer?.see(last);
    return thread;
  }
}

export function reread(bus: Bus, thread: Thread, { caller }: Call): Promise<Thread> {
  return bus.call(operations.chat_get, { thread_id: thread.id }, { caller }).catch(unlessAway(thread));
}

/** The work is stored by now, so a router that is restarting must not look like a failure to start it. */
export function unlessAway<View>(known: View): (error: unknown) => View {
  return (error) => {
    if (error instanceof OrchestratorError && error.problem.retryable) return known;
    throw error;
  };
}
