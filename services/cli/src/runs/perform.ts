import { OrchestratorError } from '@orchestrator/proto';
import { ownerClient } from '../call.ts';
import type { Setup } from '../setup.ts';
import { requireStack, runningStack } from '../state/stack-lock.ts';
import { Connection } from './connection.ts';
import { exitCodeOfProblem } from './exit-codes.ts';
import { Terminal } from './terminal.ts';

export type Work = (connection: Connection, origin: string) => Promise<void>;

/** Runs a command against the stack, and turns its failure into words or JSON, and an exit code. */
export async function perform(setup: () => Setup, json: boolean, work: Work, withoutStack: number): Promise<void> {
  const terminal = new Terminal(json);
  let layout: Setup['layout'] | undefined;
  try {
    ({ layout } = setup());
    await work(new Connection(ownerClient(layout), terminal), requireStack(layout).origin);
  } catch (error) {
    if (!(error instanceof OrchestratorError)) throw error;
    terminal.problem(error.problem);
    process.exitCode = layout && !runningStack(layout) ? withoutStack : exitCodeOfProblem(error.problem);
  }
}
