import { type BusRequest, host, type Procedure, subjectOf } from '@orchestrator/proto';
import { type Attributes, currentTraceParent, noSpan, type Span, startSpan, startSpanIn } from './spans.ts';

function isHousekeeping(procedure: Procedure): boolean {
  return procedure.name === 'health' || procedure.name.startsWith('settings.') || procedure === host.inspect;
}

function attributesOf(procedure: Procedure): Attributes {
  return { 'rpc.system.name': 'nats', 'rpc.method': subjectOf(procedure) };
}

export function callingSpan(procedure: Procedure): Span {
  if (!currentTraceParent() || isHousekeeping(procedure)) return noSpan;
  return startSpan(subjectOf(procedure), attributesOf(procedure), 'client');
}

/** Only the gateway begins a trace, so what services ask of one another unprompted has no span. */
export function answeringSpan(procedure: Procedure, { traceparent }: BusRequest): Span {
  if (!traceparent) return noSpan;
  const scope = { service: procedure.service, traceParent: traceparent };
  return startSpanIn(scope, subjectOf(procedure), attributesOf(procedure), 'server');
}
