import { randomUUID } from 'node:crypto';
import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import { Bus, reportProblem, ServiceContext } from '@orchestrator/common';
import {
  completionRequestSchema,
  callerKey,
  limits,
  tooManyRuns,
  OrchestratorError,
  parseInput,
  procedures,
  product,
} from '@orchestrator/proto';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Access } from '../access/access.ts';
import { EventHub } from '../events/event-hub.ts';
import { StreamWriter, WholeWriter } from './completion-writer.ts';
import { relay } from './relay.ts';

interface ListedModel {
  id: string;
  object: 'model';
  created: number;
  owned_by: string;
}

/** OpenAI's API, for the owner and for clients with a key. */
@Controller('v1')
export class OpenAiController {
  private readonly underWay = new Map<string, Set<object>>();

  constructor(
    private readonly context: ServiceContext,
    private readonly access: Access,
    private readonly bus: Bus,
    private readonly hub: EventHub,
  ) {}

  @Get('models')
  async models(@Req() request: FastifyRequest): Promise<{ object: 'list'; data: ListedModel[] }> {
    const caller = this.access.callerOf(request);
    const { backends, specialists } = await this.bus.call(procedures.catalog, {}, { caller });
    const ready = backends.filter((backend) => backend.ready);
    const ids = [
      'auto',
      'debate',
      ...ready.map(({ id }) => id),
      ...specialists
        .filter(({ builtIn, backendReady, fallbackReady }) => !builtIn && (backendReady || fallbackReady))
        .map(({ id }) => id),
      ...ready.flatMap(({ id, local, discovered, modelChoices }) =>
        (local || discovered) && modelChoices.length > 1 ? modelChoices.map((model) => `${id}/${model}`) : [],
      ),
    ];
    return {
      object: 'list',
      data: [...new Set(ids)].map((id) => ({ id, object: 'model', created: 0, owned_by: product.name })),
    };
  }

  @Get('models/:id')
  async model(@Param('id') id: string, @Req() request: FastifyRequest): Promise<ListedModel> {
    const model = (await this.models(request)).data.find((listed) => listed.id === id);
    if (!model)
      throw new OrchestratorError(
        'not_found',
        `No model "${id.slice(0, 80)}" is ready.`,
        '/v1/models lists those that are.',
      );
    return model;
  }

  @Post('chat/completions')
  async complete(@Req() incoming: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = this.access.callerOf(incoming);
    const request = parseInput({ name: 'A chat completion', input: completionRequestSchema }, incoming.body);
    if (caller.role !== 'owner') this.countUntilClosed(callerKey(caller), reply);
    const runId = randomUUID();
    const head = { id: `chatcmpl-${runId}`, created: Math.floor(Date.now() / 1000), model: request.model };
    const writer = request.stream
      ? new StreamWriter(reply, head, request.stream_options?.include_usage ?? false)
      : new WholeWriter(reply, head);
    const response = reply.code(200).raw;
    const hangUp = new AbortController();
    response.once('close', () => {
      if (!response.writableEnded) hangUp.abort();
    });
    const onSpeaker = (backend: string, reason: string): void => {
      if (!response.headersSent)
        response
          .setHeader('x-orchestrator-backend', asHeader(backend))
          .setHeader('x-orchestrator-route', asHeader(reason));
    };
    try {
      await relay(this.bus, this.hub, { request, runId, caller, signal: hangUp.signal, writer, onSpeaker });
    } catch (error) {
      if (!hangUp.signal.aborted && !writer.failInStream(reportProblem(this.context.log, error))) throw error;
    }
  }

  /** A plain completion is not stored as a run, so it is counted here. */
  private countUntilClosed(caller: string, { raw: response }: FastifyReply): void {
    const open = this.underWay.get(caller) ?? new Set();
    if (open.size >= limits.activeRuns) throw tooManyRuns();
    if (response.closed) return;
    this.underWay.set(caller, open.add(response));
    response.once('close', () => {
      if (open.delete(response) && open.size === 0) this.underWay.delete(caller);
    });
  }
}

function asHeader(text: string): string {
  return text.toWellFormed().replaceAll(/[^ -~]+/g, encodeURIComponent);
}
