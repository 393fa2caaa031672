import type { BackendStatus } from '@orchestrator/proto';
import { stringify } from 'yaml';

const header = `# Changes apply as you save. Keys belong in .env.
# agents.config.example.yaml shows more backends, and docs/configuration.md lists every setting.
# Model servers on their usual ports are found by themselves only while none is listed here.
`;

/** A config that keeps the servers that discovery has found. */
export function firstConfig(found: BackendStatus[], schema: URL): string {
  const backends = found.map((server) => [server.id, entryFor(server)]);
  return `# yaml-language-server: $schema=${schema.href}\n${header}\n${found.length > 0 ? stringify({ backends: Object.fromEntries(backends) as object }) : 'backends:\n'}`;
}

/** It trusts the server no further than discovery did. */
export function entryFor({ type, baseUrl, model, local }: BackendStatus): Record<string, unknown> {
  return { type, baseUrl, model, ...(!local && { local }) };
}
