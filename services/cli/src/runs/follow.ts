import { setTimeout as sleep } from 'node:timers/promises';
import { type Approval, isUnderWay, type LogEntry, type RunDetail } from '@orchestrator/proto';
import { find } from '../approvals/approvals.ts';
import { shortId } from '../output/ids.ts';
import type { Connection } from './connection.ts';
import { putToPerson } from './decide.ts';
import { exitCodes } from './exit-codes.ts';
import { LogReader } from './log-reader.ts';

const settleMs = 100;

/** What is shown of a run that is being followed. */
export interface Display {
  onEntry?(entry: LogEntry): void;
  /** Before each question, and at the end. */
  onPause(run: RunDetail): void | Promise<void>;
  /** By default, Ctrl-C leaves the run to itself. */
  onInterrupt?: (() => void) | undefined;
}

/** Follows a run, and asks about its approvals, until it has ended or waits for what nobody here will decide. */
export async function follow(connection: Connection, runId: string, display: Display): Promise<RunDetail> {
  const { client, terminal } = connection;
  const putOff = new Set<string>();
  const heard = new Set<string>();
  const log = new LogReader(connection, runId, (entry) => {
    if (entry.type === 'approval') heard.add(`${entry.approvalId} ${entry.status}`);
    display.onEntry?.(entry);
  });
  const read = (id: string): Promise<Approval> => connection.patiently(() => find(client, id));

  /** Until it has heard of a decision, a run that is about to go on looks as if it had ended. */
  async function untilHeard(id: string): Promise<void> {
    for (;;) {
      const { status, replacedBy } = await read(id);
      await log.catchUp();
      if (status === 'pending' || heard.has(`${replacedBy ?? id} ${status}`)) return;
      await sleep(settleMs);
    }
  }

  const detach = (): void => {
    terminal.note(
      `\nDetached. \`attach ${shortId(runId)}\` follows the run again, and \`cancel ${shortId(runId)}\` stops it.`,
    );
    process.exit(exitCodes.interrupted);
  };
  const interrupt = display.onInterrupt ?? detach;
  process.on('SIGINT', interrupt);
  try {
    for (;;) {
      const run = await connection.readRun(runId);
      const next = terminal.canAsk ? run.approvalIds?.find((id) => !putOff.has(id)) : undefined;
      const goesOn = isUnderWay(run) || (run.status === 'waiting' && !run.approvalRequired);
      if (goesOn && !next) {
        await log.untilChange();
        continue;
      }
      await log.catchUp();
      await display.onPause(run);
      if (!next) return run;
      if (await putToPerson(connection, await read(next))) await untilHeard(next);
      else putOff.add(next);
    }
  } finally {
    process.off('SIGINT', interrupt);
  }
}
