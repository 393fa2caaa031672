import { Controller, type OnModuleDestroy } from '@nestjs/common';
import { Bus, serveStream, ServiceContext, type StreamCall } from '@orchestrator/common';
import {
  callerKey,
  type CompletionItem,
  type CompletionRequest,
  OrchestratorError,
  streams,
  textOf,
} from '@orchestrator/proto';
import { ModelCalls } from '../calls/model-calls.ts';

import { Router } from '../routing/router.ts';
import type { SinglePlan } from '../strategies/plan.ts';
import { ThreadsService } from '../threads/threads.service.ts';
import { type Asked, readRequest } from './read-request.ts';
import { RelayedText } from './relayed-text.ts';

/** The router's side of `/v1/chat/completions`. Only a debate becomes a stored run. */
@Controller()
export class CompletionsController implements OnModuleDestroy {
  readonly onModuleDestroy: () => void;
  /** Models whose template opens the reasoning tag itself, as `backend model`. */
  private readonly reasonUnannounced = new Set<string>();

  constructor(
    context: ServiceContext,
    bus: Bus,
    private readonly router: Router,
    private readonly calls: ModelCalls,
    private readonly threads: ThreadsService,
  ) {
    this.onModuleDestroy = serveStream(bus, context, streams.complete, ({ request, runId }, call) =>
      this.complete(request, runId, call),
    );
  }

  private async complete(request: CompletionRequest, runId: string, call: StreamCall<CompletionItem>): Promise<void> {
    const { caller, emit } = call;
    const asked = readRequest(request, await this.router.roster(), caller);
    const plan = await this.router.plan(asked.routing);
    if (plan.strategy === 'single') return this.passThrough(plan, asked, call);
    if (plan.strategy === 'notice')
      throw new OrchestratorError('unavailable', plan.text, '/v1/models lists the backends that are ready.');
    emit({ type: 'speaker', backend: 'debate', reason: plan.reason ?? '' });
    const { messages, parameters, routing } = asked;
    const question = {
      message: messages.slice(-1).map(textOf).join(''),
      context: null,
      deviceOutput: null,
      localOnly: routing.localOnly,
    };
    const turn = { runId, notAfter: Infinity, threadId: undefined, question, pin: 'debate', model: undefined };
    emit({
      type: 'run',
      thread: await this.threads.begin(
        { ...turn, plan: { ...plan, earlier: messages.slice(0, -1), parameters } },
        caller,
      ),
    });
    if (call.signal.aborted) await this.threads.stop(runId, caller);
  }

  /** A fallback takes over only while the client has been sent nothing. If all fail, the first failure is the answer. */
  private async passThrough(
    plan: SinglePlan,
    asked: Asked,
    { caller, signal, emit, enclose }: StreamCall<CompletionItem>,
  ): Promise<void> {
    const terms = { caller: callerKey(caller), localOnly: asked.routing.localOnly };
    const failures: unknown[] = [];
    for (const { backend, model, system } of [plan.speaker, ...(plan.fallbacks ?? [])]) {
      enclose({
        type: 'speaker',
        backend,
        reason: failures.length > 0 ? `${plan.speaker.backend} failed, so its fallback answered.` : (plan.reason ?? ''),
      });
      const name = `${backend} ${model}`;
      const text = new RelayedText(
        emit,
        !asked.streamed ? 'all' : this.reasonUnannounced.has(name) ? 'until recast' : 'none',
      );
      const messages = system ? [{ role: 'system' as const, content: system }, ...asked.messages] : asked.messages;
      try {
        const ending = await this.calls.ask(backend, { ...asked, model, messages, signal }, text, terms);
        if (text.wasRecast) this.reasonUnannounced.add(name);
        else if (ending.finishReason === 'complete') this.reasonUnannounced.delete(name);
        text.flush();
        emit({ type: 'end', ending });
        return;
      } catch (error) {
        if (text.hasSent) throw error;
        failures.push(error);
      }
    }
    throw failures[0];
  }
}
