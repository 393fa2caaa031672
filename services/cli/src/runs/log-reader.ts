import { type LogEntry, operations } from '@orchestrator/proto';
import type { Connection } from './connection.ts';

/** Hands over each entry of a run's log once, in order, however often it is put down and taken up. */
export class LogReader {
  private after = 0;

  constructor(
    private readonly connection: Connection,
    private readonly runId: string,
    private readonly onEntry: (entry: LogEntry) => void,
  ) {}

  async catchUp(): Promise<void> {
    const { connection, runId: run_id } = this;
    for (let more = true; more;) {
      const page = await connection.patiently(() =>
        connection.client.call(operations.get_run_log, { run_id, after: this.after }),
      );
      for (const entry of page.events) this.take(entry);
      more = page.more;
    }
  }

  /** Reads live, until the run may stand otherwise than it did or the stream is cut. */
  async untilChange(): Promise<void> {
    const { connection, runId, after } = this;
    for await (const entry of connection.events<LogEntry>((signal) =>
      connection.client.openLog(runId, after, signal),
    )) {
      this.take(entry);
      if (entry.type === 'run' || entry.type === 'approval') return;
    }
  }

  private take(entry: LogEntry): void {
    this.after = entry.id;
    this.onEntry(entry);
  }
}
