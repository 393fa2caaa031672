import type { BackendStatus } from '@orchestrator/proto';
import { stringify } from 'yaml';

const header = `# Changes apply as you save. Keys belong in .env.
# agents.config.example.yaml shows more backends, and docs/configuration.md lists every setting.
# Model servers on their usual ports are found by themselves only while none is listed here.
`;

/** A config that keeps the servers that discovery has found, and trusts each no further than discovery did. */
export function firstConfig(found: BackendStatus[]): string {
  const backends = found.map(({ id, type, baseUrl, model, local }) => [
    id,
    { type, baseUrl, model, ...(!local && { local }) },
  ]);
  return `${header}\n${found.length > 0 ? stringify({ backends: Object.fromEntries(backends) as object }) : 'backends:\n'}`;
}
