import type { Bus, Logger, TicketGate } from '@orchestrator/common';
import type { OrchestratorError, StreamEvent } from '@orchestrator/proto';
import type { Backends } from '../backends/backends.ts';
import type { ModelCalls } from '../calls/model-calls.ts';
import type { ControlAnswers } from '../routing/control-answers.ts';
import type { Embedder } from '../search/embedder.ts';
import type { Toolboxes } from '../tools/toolboxes.ts';
import type { Journal } from './journal.ts';
import type { OnWait } from '../calls/patience.ts';
import type { ClaimedRun, RunStore } from './run.store.ts';

export interface Surroundings {
  bus: Bus;
  gate: TicketGate;
  store: RunStore;
  backends: Backends;
  calls: ModelCalls;
  control: ControlAnswers;
  embedder: Embedder;
  toolboxes: Toolboxes;
  log: Logger;
  publish: (event: StreamEvent) => void;
}

/** What the steps of one execution share. */
export interface Stage {
  claimed: ClaimedRun;
  world: Surroundings;
  journal: Journal;
  /** Set once the run's budget is used up. */
  spent: () => OrchestratorError | undefined;
  /** The run has been deleted or taken over. */
  isAbandoned: () => boolean;
  /** Repeats a write while the disk is full or locked. A stop does not end that, since it too must be stored. */
  untilStored: <Result>(write: () => Promise<Result>, onWait?: OnWait) => Promise<Result>;
}
