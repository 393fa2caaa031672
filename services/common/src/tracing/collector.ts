import { OrchestratorError } from '@orchestrator/proto';
import type { Environment } from '../layout.ts';

export const otlpPrefix = 'OTEL_EXPORTER_OTLP_';

/** Where spans go. */
export interface Collector {
  /** The rest of its address may hold a key. */
  origin: string;
  json: boolean;
  /** All of the exporter's standard variables. */
  variables: Environment;
}

/** Undefined when traces are off. */
export function collectorOf(all: Environment): Collector | undefined {
  const value = (name: string): string => all[name]?.trim().toLowerCase() ?? '';
  const variableFor = (option: string): string =>
    value(`${otlpPrefix}TRACES_${option}`) ? `${otlpPrefix}TRACES_${option}` : otlpPrefix + option;
  const [endpoint, protocol] = [variableFor('ENDPOINT'), variableFor('PROTOCOL')];
  if (!value(endpoint) || value('OTEL_SDK_DISABLED') === 'true' || value('OTEL_TRACES_EXPORTER') === 'none')
    return undefined;

  // Given an address that it cannot read, the exporter would quietly send to its default one.
  const url = URL.parse(value(endpoint));
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new OrchestratorError(
      'invalid_input',
      `${endpoint} is not an http:// or https:// address, so no traces are sent.`,
      'Give one such as http://127.0.0.1:4318.',
    );
  }
  if (!['', 'http/protobuf', 'http/json'].includes(value(protocol))) {
    throw new OrchestratorError(
      'invalid_input',
      `${protocol} is neither http/protobuf nor http/json, so no traces are sent.`,
      "Unset it, and use the collector's HTTP port, which is usually 4318.",
    );
  }
  const variables = Object.fromEntries(Object.entries(all).filter(([name]) => name.startsWith(otlpPrefix)));
  return { origin: url.origin, json: value(protocol) === 'http/json', variables };
}
