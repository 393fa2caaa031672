import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../layout.ts';
import { type Logger, reportProblem } from '../logging.ts';
import { type Collector, collectorOf } from './collector.ts';
import { recordWith } from './spans.ts';

/** All that a collector which is down can add to a stop. */
const flushMs = 1000;

let close: (() => Promise<void>) | undefined;

/** Loads the SDK only if an endpoint is set. A setting that is wrong costs the traces, and not the start. */
export async function startTracing(variables: Environment, log: Logger): Promise<void> {
  try {
    const collector = collectorOf(variables);
    if (!collector) return;
    const sdk = (await import('./sdk.ts')).openSdk(collector, log);
    recordWith(sdk.record);
    close = sdk.close;
  } catch (cause) {
    const { error, nextStep } = reportProblem(log, cause);
    log.warn(`${error} ${nextStep}`);
  }
}

/** Sends the spans that are left. */
export async function stopTracing(): Promise<void> {
  if (close) await Promise.race([close().catch(() => undefined), sleep(flushMs)]);
}

/** Fails, with the reason, unless the collector takes spans. */
export async function requireCollector(collector: Collector, timeoutMs: number): Promise<void> {
  await (await import('./exporter.ts')).tryCollector(collector, timeoutMs);
}
