import { OrchestratorError } from './errors.ts';

export const MiB = 1024 * 1024;

export function sizeInWords(mib: number): string {
  return mib < 1000 ? `${String(Math.ceil(mib))} MiB` : `${(mib / 1024).toFixed(1)} GiB`;
}

export const limits = {
  messageBytes: 4 * MiB,
  requestBytes: 8 * MiB,
  configBytes: 1 * MiB,
  editedFileBytes: 8 * MiB,
  filesPerChangeSet: 2000,
  changeSetBytes: 256 * MiB,
  /** For each guest address or client. */
  pendingApprovals: 50,
  requestsPerMinute: 1200,
  activeRuns: 16,
  modelTurnsPerStep: 40,
  stepsPerRun: 500,
  /** So that each has room for its fallbacks and reworks. */
  stepsPerWorkflow: 200,
  tasksPerPlan: 60,
  planCharacters: 200_000,
  debateSeats: 8,
  debateRounds: 5,
  /** On one message. It is also how many of a conversation's images a model is sent. */
  attachments: 10,
  logoBytes: 512 * 1024,
  /** One page of a thread. It ends early, at a whole turn, once it holds `pageBytes` of JSON. */
  pageTurns: 100,
  pageBytes: 16 * MiB,
  /** Room for a full page and one more turn. */
  busPayloadBytes: 48 * MiB,
  /** Unsent bytes at which a reader of the event stream is dropped. */
  readerBacklogBytes: 64 * MiB,
  /** Below the 60 s after which MCP clients give up on a call. */
  waitMs: 50_000,
} as const;

export function tooManyRuns(): OrchestratorError {
  const message = `${String(limits.activeRuns)} of your runs are under way already.`;
  return new OrchestratorError('rate_limited', message, 'Let one end, or cancel it.', true).with({
    retryAfterMs: 5000,
  });
}
