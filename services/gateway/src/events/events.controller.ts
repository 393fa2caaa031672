import { Controller, Get, Query, Res } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import {
  eventsKeepAliveMs,
  eventsPath,
  limits,
  operations,
  OrchestratorError,
  owner,
  type StreamEvent,
} from '@orchestrator/proto';
import { createSession } from 'better-sse';
import type { FastifyReply } from 'fastify';
import { EventHub } from './event-hub.ts';

@Controller()
export class EventsController {
  constructor(
    private readonly bus: Bus,
    private readonly hub: EventHub,
  ) {}

  /** Listening starts before the state is read, so nothing falls between the two; `applyEvent` drops the overlap. */
  @Get(eventsPath)
  async stream(@Query('thread_id') threadId: string | undefined, @Res() reply: FastifyReply): Promise<void> {
    const response = reply.raw;
    const early: StreamEvent[] = [];
    let deliver = (event: StreamEvent): unknown => early.push(event);
    const stopListening = this.hub.listen({
      onEvent: (event) => {
        if (threadId === undefined || !('threadId' in event) || event.threadId === threadId) deliver(event);
      },
      onGap: () => response.destroy(),
    });
    response.once('close', stopListening);

    const sync = await this.currentState(threadId);
    reply.hijack();
    if (response.destroyed) return;
    const session = await createSession(reply.request.raw, response, { keepAlive: eventsKeepAliveMs, retry: 1000 });
    deliver = (event): unknown => {
      if (response.writableLength > limits.readerBacklogBytes) return response.destroy();
      return session.isConnected && session.push(event);
    };
    for (const event of [sync, ...early.splice(0)]) deliver(event);
  }

  private async currentState(threadId: string | undefined): Promise<StreamEvent> {
    const [threads, thread] = await Promise.all([
      this.bus.call(operations.chat_list, {}, { caller: owner }),
      threadId
        ? this.bus.call(operations.chat_get, { thread_id: threadId }, { caller: owner }).catch(unlessMissing)
        : undefined,
    ]);
    return { type: 'sync', threads, thread };
  }
}

function unlessMissing(error: unknown): undefined {
  if (error instanceof OrchestratorError && error.problem.code === 'not_found') return undefined;
  throw error;
}
