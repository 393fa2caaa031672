import { EventEmitter } from 'node:events';
import type { Instance, Problem, Runtime, Serving } from '@orchestrator/proto';

/** What is stored of a model that is running or on its way. */
export interface LoadedState extends Pick<
  Instance,
  'phase' | 'detail' | 'gpus' | 'ramMiB' | 'pid' | 'containerName' | 'image' | 'port' | 'contextTokens'
> {
  serving: Serving;
  /** Unset until a process has been started, and for a model inside Ollama or LM Studio. */
  runsIn?: Runtime | undefined;
  apiKey?: string | undefined;
  /** The name that its engine knows it by, if not the usual one. */
  servedAs?: string | undefined;
  /** The start that is not yet in the config. */
  approvalId?: string | undefined;
  /** Downloads to wait for. */
  jobs: string[];
  /** Its approval said that an image would be pulled. */
  mayPull?: boolean | undefined;
  /** The user had loaded it in their own server, so only a stop or a need for room unloads it. */
  wasLoaded?: boolean;
  /** An Ollama that was started for a model's sake, and ends with the last one. */
  borrowed?: boolean;
}

/** One start of one model, until it has stopped. It emits `change`. */
export class Loaded extends EventEmitter {
  /** Replies that use it or wait for it. */
  users = 0;
  lastUsedAt = Date.now();
  /** Another model has waited too long for its memory, so it takes no new replies. */
  draining = false;
  /** It is being taken out of the config. */
  leavesForGood = false;
  problem: Problem | undefined;
  /** Kept from a process that has ended. */
  lastLog = '';
  /** Settles when the start has, one way or the other. */
  starting: Promise<void> = Promise.resolve();
  stopping: Promise<void> | undefined;
  private readonly cancellation = new AbortController();

  constructor(readonly state: LoadedState) {
    super();
    this.setMaxListeners(0);
  }

  static of(serving: Serving, more: Partial<LoadedState> = {}): Loaded {
    return new Loaded({ serving, phase: 'queued', detail: 'Waiting to load', gpus: [], ramMiB: 0, jobs: [], ...more });
  }

  get serving(): Serving {
    return this.state.serving;
  }

  get origin(): string {
    return `http://127.0.0.1:${String(this.state.port)}`;
  }

  get signal(): AbortSignal {
    return this.cancellation.signal;
  }

  get hasEnded(): boolean {
    return this.state.phase === 'stopped' || this.state.phase === 'error';
  }

  cancel(): void {
    this.cancellation.abort();
  }

  update(changes: Partial<LoadedState>): void {
    Object.assign(this.state, changes);
  }

  report(phase: LoadedState['phase'], detail: string): void {
    if (phase === this.state.phase && detail === this.state.detail) return;
    this.update({ phase, detail });
    this.emit('change');
  }

  view(): Instance {
    const { serving, phase, detail, gpus, ramMiB, pid, containerName, image, port, contextTokens, runsIn } = this.state;
    const { error, nextStep } = this.problem ?? {};
    if (this.hasEnded) return { ...serving, phase, detail, gpus: [], ramMiB: 0, error, nextStep };
    const where = { pid, containerName, image, port, runtime: runsIn, baseUrl: port ? `${this.origin}/v1` : undefined };
    const progress = { phase, detail, downloadIds: phase === 'downloading' ? this.state.jobs : undefined };
    return { ...serving, ...where, ...progress, gpus, ramMiB, contextTokens: contextTokens ?? serving.contextTokens };
  }
}
