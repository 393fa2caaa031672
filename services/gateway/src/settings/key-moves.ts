import { type Environment, isSecretName } from '@orchestrator/common';
import type { Config } from '@orchestrator/proto';
import { isStandIn, isUsualKey } from './keys.ts';
import { settingsFor } from './shares.ts';

export interface KeyMove {
  section: 'backends' | 'toolServers';
  id: string;
  /** Its name, never its value. */
  key: string;
  origin: string;
}

/** A shorter value would be found in any text. */
const shortestSought = 8;

/** The keys that `after` sends to a host which `before` did not trust with them. `inline` are those written in the file. */
export function keyMoves(
  before: Config | undefined,
  after: Config,
  variables: Environment,
  inline: string[] = [],
): KeyMove[] {
  const known = before ? deliveries(before, variables, inline) : [];
  return deliveries(after, variables, inline)
    .filter(({ value, origin }) => !known.some((old) => old.value === value && old.origin === origin))
    .map(({ section, id, key, origin }) => ({ section, id, key, origin }));
}

function deliveries(config: Config, variables: Environment, inline: string[]): (KeyMove & { value: string })[] {
  const names = new Map(inline.map((value) => [value, 'a key that is written in the config']));
  for (const [name, value] of Object.entries(variables)) if (value && isSecretName(name)) names.set(value.trim(), name);
  const secretsIn = (sent: unknown): string[] => {
    const text = JSON.stringify(sent);
    return [...names.keys()].filter((value) => value.length >= shortestSought && text.includes(value));
  };
  const toBackends = Object.entries(config.backends).map(([id, backend]) => {
    const { baseUrl, apiKey, webhook, secretNames } = settingsFor(id, backend, variables);
    const name = apiKey && secretNames.find((one) => variables[one]?.trim() === apiKey);
    if (name) names.set(apiKey, name);
    const values = [...(apiKey && (name || !isStandIn(apiKey)) ? [apiKey] : []), ...secretsIn([baseUrl, webhook])];
    return { section: 'backends' as const, id, url: baseUrl, values };
  });
  const toTools = Object.entries(config.toolServers).map(([id, { url = '', headers }]) => ({
    section: 'toolServers' as const,
    id,
    url,
    values: secretsIn([url, headers]),
  }));
  return [...toBackends, ...toTools].flatMap(({ section, id, url, values }) => {
    const origin = URL.parse(url)?.origin;
    if (!origin) return [];
    return values
      .map((value) => ({ section, id, origin, value, key: names.get(value) ?? 'a key that is written in the config' }))
      .filter(({ key }) => !isUsualKey(key, origin));
  });
}
