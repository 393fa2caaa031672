import { OrchestratorError } from '@orchestrator/proto';

export const configName = 'config.json';

export type Config = Record<string, unknown>;

/** Python writes Infinity and NaN, which JSON lacks, as in Mamba's `time_step_limit`. */
const stringOrNonFinite = /"(?:[^"\\]|\\.)*"|-?Infinity|NaN/g;

export function parseConfig(text: string, name: string): Config {
  try {
    const json = text.trim().replaceAll(stringOrNonFinite, (match) => (match.startsWith('"') ? match : 'null'));
    if (json.startsWith('{')) return JSON.parse(json) as Config;
  } catch {
    // Said below.
  }
  throw new OrchestratorError(
    'invalid_input',
    `${name} does not hold a JSON object.`,
    "Check that it is a model's config.json.",
  );
}

export function quantizationOf(config: Config | undefined): string | undefined {
  const method = (config?.quantization_config as Config | null | undefined)?.quant_method;
  return typeof method === 'string' ? method : undefined;
}
