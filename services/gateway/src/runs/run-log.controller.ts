import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, Get, Param, Query, Res } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import {
  eventsKeepAliveMs,
  type Input,
  isUnderWay,
  limits,
  type Operations,
  operations,
  type Output,
  owner,
  parseInput,
  runEventsPath,
  runExportPath,
} from '@orchestrator/proto';
import { createSession } from 'better-sse';
import type { FastifyReply } from 'fastify';
import { EventHub } from '../events/event-hub.ts';
import { RunWatch, unlessAway } from '../operations/run-watch.ts';

type Asked = Input<Operations['get_run_log']>;
type Page = Output<Operations['get_run_log']>;

/** So that a busy run is read in batches. */
const paceMs = 50;

/** A run's log as a stream and as a file. Both read the stored log, so neither can miss an event. */
@Controller()
export class RunLogController {
  constructor(
    private readonly bus: Bus,
    private readonly hub: EventHub,
  ) {}

  /** It ends when the run has. `Last-Event-ID` resumes it. */
  @Get(runEventsPath)
  async stream(@Param('run_id') runId: string, @Query() query: object, @Res() reply: FastifyReply): Promise<void> {
    const { raw: response, request } = reply;
    const resumed = request.headers['last-event-id'];
    const asked = parseInput(operations.get_run_log, { ...query, ...(resumed && { after: resumed }), run_id: runId });
    const isGone = (): boolean => response.destroyed || response.writableLength > limits.readerBacklogBytes;
    const watch = new RunWatch(this.bus, this.hub, runId, { caller: owner, isGone }, { everyChange: true });
    try {
      let page = await this.page(asked);
      reply.hijack();
      const session = await createSession(request.raw, response, { keepAlive: eventsKeepAliveMs, retry: 1000 });
      while (!isGone()) {
        for (const event of page.events) session.push(event, event.type, String((asked.after = event.id)));
        if (!page.more && !isUnderWay(page) && page.status !== 'waiting') break;
        if (!page.more) await Promise.all([watch.news(Infinity), sleep(paceMs)]);
        const known: Page = { ...page, events: [], more: false };
        page = await this.page(asked)
          .catch(unlessAway(known))
          .catch((): Page => ({ ...known, status: 'cancelled' }));
      }
      response.end();
    } finally {
      watch.close();
    }
  }

  @Get(runExportPath)
  async export(@Param('run_id') runId: string, @Query() query: object, @Res() reply: FastifyReply): Promise<void> {
    const asked = parseInput(operations.get_run_log, { ...query, run_id: runId });
    const first = await this.page(asked);
    await reply.type('application/jsonl').send(Readable.from(this.lines(first, asked)));
  }

  private async *lines(first: Page, asked: Asked): AsyncGenerator<string> {
    for (let page = first; ; page = await this.page({ ...asked, after: page.events.at(-1)?.id ?? 0 })) {
      yield page.events.map((event) => `${JSON.stringify(event)}\n`).join('');
      if (!page.more) return;
    }
  }

  private page(asked: Asked): Promise<Page> {
    return this.bus.call(operations.get_run_log, asked, { caller: owner });
  }
}
