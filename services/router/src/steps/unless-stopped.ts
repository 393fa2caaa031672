import { addAbortListener } from 'node:events';

/** Stops waiting for work that is shared with other steps, and so cannot itself be stopped. */
export function unlessStopped<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  const { promise, resolve, reject } = Promise.withResolvers<Result>();
  const listening = addAbortListener(signal, () => reject(signal.reason));
  void work.then(resolve, reject).finally(() => listening[Symbol.dispose]());
  return promise;
}
