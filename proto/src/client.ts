import { OrchestratorError, type Problem } from './errors.ts';
import { eventsPath } from './events.ts';
import { type Arguments, type Operation, type Output, routeOf } from './operation.ts';
import { runEventsPath, runExportPath } from './run-log.ts';

/** The REST API, typed from the operations' declarations. */
export class Client {
  readonly #origin: string;
  readonly #token: string;

  constructor(origin: string, token: string) {
    this.#origin = origin;
    this.#token = token;
  }

  async call<O extends Operation>(operation: O, input: Arguments<O>): Promise<Output<O>> {
    const { method, path, pathFields } = routeOf(operation);
    const fields = input as Record<string, string | undefined>;
    const url = new URL(
      path.replaceAll(/:(\w+)/g, (_, name: string) => encodeURIComponent(fields[name] ?? '')),
      this.#origin,
    );
    const rest = Object.entries(fields).filter(([name, value]) => value !== undefined && !pathFields.includes(name));
    const request: RequestInit = { method };
    if (method === 'POST') request.body = JSON.stringify(Object.fromEntries(rest));
    else url.search = new URLSearchParams(rest as [string, string][]).toString();
    return (await (await this.#fetch(url, request)).json()) as Output<O>;
  }

  /** Opens the event stream and returns its server-sent events as text. */
  async openEvents(threadId: string | undefined, signal: AbortSignal): Promise<ReadableStream<string>> {
    const url = new URL(eventsPath, this.#origin);
    if (threadId !== undefined) url.searchParams.set('thread_id', threadId);
    return this.#stream(url, signal);
  }

  /** Opens a run's log as server-sent events, from the entry after `after`. It ends when the run has. */
  async openLog(runId: string, after: number, signal: AbortSignal): Promise<ReadableStream<string>> {
    const url = this.#urlOfRun(runEventsPath, runId);
    url.searchParams.set('after', String(after));
    return this.#stream(url, signal);
  }

  /** All of a run's log, as JSON Lines. */
  async exportLog(runId: string): Promise<Blob> {
    return (await this.#fetch(this.#urlOfRun(runExportPath, runId), {})).blob();
  }

  async logo(backend: string): Promise<Blob> {
    return (await this.#fetch(new URL(`/api/backends/${encodeURIComponent(backend)}/logo`, this.#origin), {})).blob();
  }

  #urlOfRun(path: string, runId: string): URL {
    return new URL(path.replace(':run_id', encodeURIComponent(runId)), this.#origin);
  }

  async #stream(url: URL, signal: AbortSignal): Promise<ReadableStream<string>> {
    const { body } = await this.#fetch(url, { signal });
    return (body ?? new Blob([]).stream()).pipeThrough(new TextDecoderStream());
  }

  async #fetch(url: URL, request: RequestInit): Promise<Response> {
    const headers = {
      authorization: `Bearer ${this.#token}`,
      ...(request.body && { 'content-type': 'application/json' }),
    };
    const response = await fetch(url, { ...request, headers }).catch(() => {
      throw new OrchestratorError(
        'unavailable',
        `The orchestrator does not answer at ${this.#origin}.`,
        'Start it with `agent-orchestrator start`, or in a checkout with `npm start` or `docker compose up`.',
      );
    });
    if (!response.ok) throw OrchestratorError.from((await response.json()) as Problem);
    return response;
  }
}
