import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, operations, OrchestratorError, type Run, type RunDetail } from '@orchestrator/proto';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { onlyMatch } from '../output/ids.ts';
import type { Terminal } from './terminal.ts';

const retryMs = 250;
const patienceMs = 120_000;
const lasting = ['invalid_input', 'unauthorized', 'forbidden', 'not_found'];

/** A command's line to the stack. Its reads outlast a restart. */
export class Connection {
  private isAway = false;

  constructor(
    readonly client: Client,
    readonly terminal: Terminal,
  ) {}

  async findRun(start: string): Promise<Run> {
    const matches = await this.client.call(operations.list_runs, { id: start, limit: 2 });
    return onlyMatch(matches, 'run', start, '`runs` lists them.');
  }

  readRun(run_id: string): Promise<RunDetail> {
    return this.patiently(() => this.client.call(operations.get_run, { run_id }));
  }

  async patiently<Result>(read: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const giveUpAt = Date.now() + patienceMs;
    for (;;) {
      try {
        const result = await read();
        if (this.isAway) this.terminal.note('It is back.');
        this.isAway = false;
        return result;
      } catch (error) {
        const isLasting = error instanceof OrchestratorError && lasting.includes(error.problem.code);
        if (isLasting || signal?.aborted || Date.now() > giveUpAt) throw error;
        if (!this.isAway) this.terminal.note('The orchestrator does not answer. Waiting for it to come back.');
        this.isAway = true;
        await sleep(retryMs);
      }
    }
  }

  /** The events of one stream. It ends quietly if it is cut, since the remedy is to look again. */
  async *events<Event>(
    open: (signal: AbortSignal) => Promise<ReadableStream<string>>,
    signal = new AbortController().signal,
  ): AsyncGenerator<Event> {
    const stream = await this.patiently(() => open(signal), signal);
    try {
      for await (const { data } of stream.pipeThrough(new EventSourceParserStream())) yield JSON.parse(data) as Event;
    } catch {
      if (!signal.aborted) await sleep(retryMs);
    }
  }
}
