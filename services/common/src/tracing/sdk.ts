import * as api from '@opentelemetry/api';
import { ExportResultCode, W3CTraceContextPropagator } from '@opentelemetry/core';
import { defaultResource, resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, type SpanExporter, TracerProvider } from '@opentelemetry/sdk-trace';
import { product, type ServiceName, serviceNames } from '@orchestrator/proto';
import { replicaId } from '../bus/credentials.ts';
import type { Logger } from '../logging.ts';
import type { Collector } from './collector.ts';
import { exporterFor, exportFailure } from './exporter.ts';
import type { Recorder } from './spans.ts';

// Nothing is registered globally. Other libraries would then add spans that we have not vetted,
// and Anthropic's would send the trace's id to the cloud.

const kinds = { internal: api.SpanKind.INTERNAL, server: api.SpanKind.SERVER, client: api.SpanKind.CLIENT };
const w3c = new W3CTraceContextPropagator();

export function openSdk(collector: Collector, log: Logger): { record: Recorder; close: () => Promise<void> } {
  const batches = new BatchSpanProcessor({ exporter: warningExporter(collector, log), scheduledDelayMillis: 1000 });
  const tracers = Object.fromEntries(serviceNames.map((service) => [service, tracerOf(service, batches)])) as Record<
    ServiceName,
    api.Tracer
  >;
  const record: Recorder = ({ service, traceParent }, name, kind) => {
    const parent = w3c.extract(api.ROOT_CONTEXT, { traceparent: traceParent }, api.defaultTextMapGetter);
    const span = tracers[service].startSpan(name, { kind: kinds[kind] }, parent);
    const carrier: { traceparent?: string } = {};
    w3c.inject(api.trace.setSpan(api.ROOT_CONTEXT, span), carrier, api.defaultTextMapSetter);
    return {
      traceParent: carrier.traceparent,
      set: (attributes): void => {
        for (const [key, value] of Object.entries(attributes)) if (value !== undefined) span.setAttribute(key, value);
        if (attributes['error.type']) span.setStatus({ code: api.SpanStatusCode.ERROR });
      },
      end: () => span.end(),
    };
  };
  return { record, close: () => batches.shutdown() };
}

/** A provider has one resource, so services that share a process need one each. */
function tracerOf(service: ServiceName, batches: BatchSpanProcessor): api.Tracer {
  const own = resourceFromAttributes({
    'service.namespace': product.name,
    'service.name': service,
    'service.version': product.version,
    'service.instance.id': replicaId,
  });
  const provider = new TracerProvider({ resource: defaultResource().merge(own), spanProcessors: [batches] });
  return provider.getTracer(product.name, product.version);
}

/** Warns once for each outage. */
function warningExporter(collector: Collector, log: Logger): SpanExporter {
  const exporter = exporterFor(collector);
  let failing = false;
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        const failed = result.code !== ExportResultCode.SUCCESS;
        if (failed && !failing) {
          const { error, nextStep } = exportFailure(collector, result.error).problem;
          log.warn(`${error} ${nextStep}`);
        }
        failing = failed;
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}
