import { AsyncLocalStorage } from 'node:async_hooks';
import { type ServiceName, toProblem } from '@orchestrator/proto';

/** Ids, names and numbers. Never what a person or a model wrote, a path, a URL or an error's text. */
export type Attributes = Record<string, string | number | boolean | undefined>;
export type SpanKind = 'internal' | 'server' | 'client';

export interface Span {
  /** Undefined where nothing is traced. */
  readonly traceParent: string | undefined;
  /** An `error.type` marks the span as failed. */
  set(attributes: Attributes): void;
  /** Makes the span the parent of those that `work` starts. */
  enter<T>(work: () => T): T;
  /** Of an error, only the code is kept. */
  end(error?: unknown): void;
}

/** A place in a trace: whose spans these are, and under which parent. */
export interface Scope {
  service: ServiceName;
  traceParent: string | undefined;
  ended?: boolean;
}

export type Recorder = (
  scope: Scope,
  name: string,
  kind: SpanKind,
) => Pick<Span, 'traceParent' | 'set'> & { end(): void };

const scopes = new AsyncLocalStorage<Scope | undefined>();
let recorder: Recorder | undefined;

export const noSpan: Span = {
  traceParent: undefined,
  set: () => undefined,
  enter: (work) => work(),
  end: () => undefined,
};

export function recordWith(chosen: Recorder): void {
  recorder = chosen;
}

export function isTracing(): boolean {
  return recorder !== undefined;
}

/** A timer that a request has left behind inherits its scope, and would add to that trace for ever. */
function currentScope(): Scope | undefined {
  const scope = recorder && scopes.getStore();
  return scope?.ended ? undefined : scope;
}

/** The W3C `traceparent` of the span in progress, to send along or to store. */
export function currentTraceParent(): string | undefined {
  return currentScope()?.traceParent;
}

/** Has `work` go on in a trace that began elsewhere or earlier. Without a parent, `work` is not traced. */
export function withTraceParent<T>(service: ServiceName, traceParent: string | null | undefined, work: () => T): T {
  return recorder ? scopes.run(traceParent ? { service, traceParent } : undefined, work) : work();
}

/** Runs `work` in a span, if a trace is in progress. */
export function traced<T>(name: string, attributes: Attributes, work: (span: Span) => Promise<T>): Promise<T> {
  return within(startSpan(name, attributes), work);
}

/** For work that is no single promise, such as a generator. The caller ends it. */
export function startSpan(name: string, attributes: Attributes, kind: SpanKind = 'internal'): Span {
  const scope = currentScope();
  return scope ? startSpanIn(scope, name, attributes, kind) : noSpan;
}

/** Begins a new trace if the scope has no valid parent. */
export function startSpanIn(parent: Scope, name: string, attributes: Attributes, kind: SpanKind): Span {
  if (!recorder) return noSpan;
  const recorded = recorder(parent, name, kind);
  const scope: Scope = { service: parent.service, traceParent: recorded.traceParent };
  recorded.set(attributes);
  return {
    ...recorded,
    enter: (work) => scopes.run(scope, work),
    end: (error): void => {
      if (scope.ended) return;
      scope.ended = true;
      const cancelled = error instanceof Error && error.name === 'AbortError';
      if (error !== undefined && !cancelled) recorded.set({ 'error.type': toProblem(error).code });
      recorded.end();
    },
  };
}

/** Ends the span when `work` does. */
export function within<T>(span: Span, work: (span: Span) => Promise<T>): Promise<T> {
  if (span === noSpan) return work(span);
  return span.enter(async () => {
    try {
      return await work(span);
    } catch (error) {
      span.end(error);
      throw error;
    } finally {
      span.end();
    }
  });
}
