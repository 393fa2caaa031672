import { ExportResultCode } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import type { SpanExporter } from '@opentelemetry/sdk-trace';
import { OrchestratorError } from '@orchestrator/proto';
import { errorCode } from '../files.ts';
import { type Collector, otlpPrefix } from './collector.ts';

/** An exporter reads its variables from the process as it is made. They leave again, so that no child inherits a key. */
export function exporterFor({ json, variables }: Collector, timeoutMillis?: number): SpanExporter {
  Object.assign(process.env, variables);
  try {
    return new (json ? JsonExporter : ProtobufExporter)({ timeoutMillis });
  } finally {
    for (const name of Object.keys(variables)) Reflect.deleteProperty(process.env, name);
  }
}

/** The collector's own words are left out, since they may repeat the headers. */
export function exportFailure({ origin }: Collector, error: Error | undefined): OrchestratorError {
  const code: unknown = errorCode(error);
  const cause = typeof code === 'number' ? `HTTP ${String(code)}` : (errorCode(error) ?? 'busy or silent');
  return new OrchestratorError(
    'unavailable',
    `The collector at ${origin} does not take traces (${cause}).`,
    code === 401 || code === 403
      ? `Give its key in ${otlpPrefix}HEADERS.`
      : `Start it, or set ${otlpPrefix}ENDPOINT to its OTLP/HTTP port, which is usually 4318.`,
  );
}

/** Sends an empty batch, and fails as a real one would. */
export function tryCollector(collector: Collector, timeoutMs: number): Promise<void> {
  return new Promise((resolve, reject) => {
    exporterFor(collector, timeoutMs).export([], ({ code, error }) => {
      if (code === ExportResultCode.SUCCESS) resolve();
      else reject(exportFailure(collector, error));
    });
  });
}
