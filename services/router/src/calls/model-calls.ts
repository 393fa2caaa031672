import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Bus, SettingsFeed, traced } from '@orchestrator/common';
import { type ChatMessage, type ModelAddress, OrchestratorError } from '@orchestrator/proto';
import type { ChatRequest, EmbedRequest } from '../adapters/adapter.ts';
import { Refusal } from '../adapters/refusal.ts';
import type { Backend } from '../backends/backend.ts';
import { Backends } from '../backends/backends.ts';
import { backendFailure, explainFailure } from '../backends/failures.ts';
import type { TextSink } from '../replies/inline-reasoning.ts';
import { type Completion, readReply } from '../replies/read-reply.ts';
import { requireCloudBudget } from './cloud-budget.ts';
import { leaseModel } from './model-lease.ts';
import { type OnWait, Patience } from './patience.ts';
import { plainTurns, refusesRoles } from './plain-turns.ts';
import { Slots } from './slots.ts';
import { UsageLedger } from './usage-ledger.ts';

/** As Ollama, llama-server, vLLM and OpenRouter say that a model takes none. */
const aboutTools =
  /not support tool|tools? .{0,30}not supported|requires --jinja|enable-auto-tool-choice|support tool use/i;

export interface Terms {
  /** Whose usage it is. */
  caller: string;
  /** The prompt is for local backends alone. */
  localOnly: boolean;
  onWait?: OnWait | undefined;
}

/** The one way to a model. It keeps the rules for privacy, rests and concurrency, and counts what was used. */
@Injectable()
export class ModelCalls {
  /** Backends whose chat template has refused a role or an order. */
  private readonly strict = new WeakSet<Backend>();

  private readonly lastAddresses = new Map<string, ModelAddress>();
  private readonly patience = new Patience();

  constructor(
    private readonly backends: Backends,
    private readonly bus: Bus,
    private readonly settings: SettingsFeed<'router'>,
    private readonly slots: Slots,
    private readonly ledger: UsageLedger,
  ) {
    bus.subscribe('router.engines_changed', () => this.lastAddresses.clear());
  }

  /** Resolves when the reply is whole or was stopped. Any other end is an error that says why. */
  async ask(id: string, request: ChatRequest, sink: TextSink, terms: Terms): Promise<Completion> {
    const watched = new WatchedSink(sink);
    const completion = await this.through(id, 'chat', request, terms, (backend, model, address) =>
      this.send(backend, { ...request, model, messages: ownNotesOnly(request.messages, id) }, watched, address),
    ).catch((error: unknown) => {
      // A reply that broke off is paid for too.
      if (watched.hasText) this.ledger.record(id, terms.caller, { finishReason: 'stopped' });
      throw error;
    });
    if (completion) this.ledger.record(id, terms.caller, completion);
    return completion ?? { finishReason: 'stopped' };
  }

  async embed(id: string, request: EmbedRequest, terms: Terms): Promise<number[][]> {
    const vectors = await this.through(id, 'embeddings', request, terms, async (backend, model, address) =>
      (await backend.adapter(address))
        .embed?.({ ...request, model: request.model === backend.settings.model ? model : request.model })
        .catch((error: unknown) => {
          throw explainFailure(backend.settings, error);
        }),
    );
    if (vectors) this.ledger.record(id, terms.caller, { finishReason: 'complete' });
    if (vectors?.length === request.texts.length) return vectors;
    throw backendFailure(`${id} gave no embeddings.`, 'Check `embedding` in agents.config.yaml.');
  }

  /** Undefined if it was stopped before its turn came. */
  private async through<Result>(
    id: string,
    operation: string,
    request: Pick<ChatRequest, 'model' | 'signal'>,
    terms: Terms,
    call: (backend: Backend, model: string, address: ModelAddress | undefined) => Promise<Result>,
  ): Promise<Result | undefined> {
    const backend = await this.backends.get(id);
    const { maxConcurrent, local, discovered } = backend.settings;
    if (!local && !discovered && terms.caller !== 'owner')
      await requireCloudBudget(this.ledger, terms.caller, await this.settings.current());
    const waiter = { isStopped: (): boolean => request.signal.aborted, onWait: terms.onWait };
    const release = maxConcurrent
      ? await new Patience().with(() => this.slots.take(id, maxConcurrent, request.signal, terms.onWait), waiter)
      : undefined;
    let lease: Awaited<ReturnType<typeof leaseModel>>;
    try {
      if (backend.settings.onDemand)
        lease = await this.patience.with(() => this.lease(id, request.signal, terms), waiter);
      if (request.signal.aborted) return undefined;
      const model = lease?.address.model ?? request.model;
      // Checked at the call, because the config may have changed since the speakers were chosen.
      if (terms.localOnly && !(await backend.keepsPrivate(model, lease?.address))) {
        throw backendFailure(
          `${id} is not known to be local, and this chat is local-only.`,
          'Pick a local backend.',
        ).with({ code: 'forbidden' });
      }
      const resting = backend.rest.failure();
      if (resting && backend.rest.named) throw resting;
      const attributes = {
        'gen_ai.operation.name': operation,
        'gen_ai.request.model': model,
        'orchestrator.backend': id,
      };
      const result = await traced(`${operation} ${model}`, attributes, () => call(backend, model, lease?.address));
      backend.rest.recover();
      return result;
    } finally {
      lease?.release();
      release?.();
    }
  }

  /** Gathers a short answer, for the orchestrator's own use. */
  async askForText(id: string, request: ChatRequest, terms: Terms): Promise<Completion & { text: string }> {
    let text = '';
    const sink: TextSink = {
      append: (field, piece) => void (text += field === 'content' ? piece : ''),
      recastAsReasoning: () => void (text = ''),
    };
    return { ...(await this.ask(id, request, sink, terms)), text };
  }

  /** An engine goes on serving while engine-manager is away, at the address that it last had. */
  private async lease(id: string, signal: AbortSignal, { onWait }: Terms): ReturnType<typeof leaseModel> {
    try {
      const lease = await leaseModel(this.bus, id, signal, onWait);
      if (lease) this.lastAddresses.set(id, lease.address);
      return lease;
    } catch (error) {
      const address = this.lastAddresses.get(id);
      if (address?.apiKey && error instanceof OrchestratorError && error.problem.code === 'unavailable')
        return { address, release: (): void => undefined };
      throw error;
    }
  }

  private async send(
    backend: Backend,
    request: ChatRequest,
    sink: TextSink,
    address: ModelAddress | undefined,
  ): Promise<Completion> {
    const { id } = backend.settings;
    const messages = this.strict.has(backend) ? plainTurns(request.messages) : request.messages;
    try {
      const adapter = await backend.adapter(address);
      const completion = await readReply(id, (sent) => adapter.chat(sent), { ...request, messages }, sink);
      return { ...completion, contextTokens: address?.contextTokens ?? backend.contextTokens(request.model) };
    } catch (error) {
      if (refusesRoles(error) && !isDeepStrictEqual(messages, plainTurns(messages))) {
        const completion = await this.send(backend, { ...request, messages: plainTurns(messages) }, sink, address);
        this.strict.add(backend);
        return completion;
      }
      if (request.tools && error instanceof Refusal && aboutTools.test(error.message)) backend.takesTools = false;
      const failure = explainFailure(backend.settings, error);
      if (!(error instanceof Refusal) || error.status !== 429) {
        backend.forgetStatus();
        throw failure;
      }
      throw failure.with(this.backends.rest(backend, error.retryAfterMs));
    }
  }
}

class WatchedSink implements TextSink {
  hasText = false;

  constructor(private readonly sink: TextSink) {}

  append(...piece: Parameters<TextSink['append']>): void {
    this.hasText = true;
    this.sink.append(...piece);
  }

  recastAsReasoning(): void {
    this.sink.recastAsReasoning();
  }
}

/** A provider's notes on a tool call, such as Gemini's thought signature, go back to it and to no other. */
function ownNotesOnly(messages: ChatMessage[], id: string): ChatMessage[] {
  return messages.map((message) => {
    if (!message.tool_calls) return message;
    const tool_calls = message.tool_calls.map(({ extra_content: notes, ...call }) => {
      const { backend, ...own } = notes ?? {};
      // A client that rebuilds the notes drops our mark.
      return notes && (backend ?? id) === id ? { ...call, extra_content: own } : call;
    });
    return { ...message, tool_calls };
  });
}
