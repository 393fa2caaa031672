import { foldName, OrchestratorError, type Shares, type Specialist } from '@orchestrator/proto';
import type { Backend } from '../backends/backend.ts';
import type { Role } from '../strategies/plan.ts';

/** A backend, and the specialist's part if it was reached through one. */
export interface Candidate {
  backend: Backend;
  role?: Role;
  /** No one named it: it stands in for `auto` or for a group. */
  isImplied?: true;
}

export interface Roster {
  backends: Backend[];
  settings: Shares['router'];
}

/** Pins that leave the choice of backend to us. */
export const modes = ['auto', 'single', 'debate'];

export function knownNames({ backends, settings }: Roster): string[] {
  return [
    ...modes,
    'local',
    'cloud',
    ...backends.map((backend) => backend.settings.id),
    ...Object.keys(settings.specialists).filter((id) => !settings.builtIn.includes(id)),
  ];
}

export function unknownName(name: string, known: string[]): OrchestratorError {
  // Late shows the first sentence only.
  return new OrchestratorError(
    'invalid_input',
    `There is no backend "${name.slice(0, 80)}"; the names are ${known.join(', ')}.`,
    'Use one of those. To send a leading @name as text, put it in backticks.',
  );
}

/** By id, then by id or nickname however it is spelled. */
export function findByName(backends: Backend[], name: string): Backend | undefined {
  return (
    backends.find(({ settings }) => settings.id === name) ??
    backends.find(({ settings }) => foldName(settings.id) === foldName(name)) ??
    backends.find(({ settings }) => settings.nickname && foldName(settings.nickname) === foldName(name))
  );
}

export function specialistNamed({ settings }: Roster, name: string): [id: string, Specialist] | undefined {
  return Object.entries(settings.specialists).find(([id]) => foldName(id) === foldName(name));
}

export function roleOf(specialist: string, { system, image, mode, tools }: Specialist): Role {
  return { specialist, system, image, readOnly: mode === 'plan', tools: tools?.map(foldName) };
}

/** The backend that a backend's or specialist's name stands for, then its fallbacks, and theirs. */
export function chainOf(roster: Roster, name: string): Candidate[] {
  return (findByName(roster.backends, name) ?? specialistNamed(roster, name)) ? chainFor(roster, [name], {}) : [];
}

/** The same for the links of a specialist, which may also be aliases. A fallback lends it instructions, but no tools. */
export function chainFor(roster: Roster, links: (string | undefined)[], given: Role): Candidate[] {
  const seen = new Set<object>(
    given.specialist ? (specialistNamed(roster, given.specialist)?.slice(1) as Specialist[]) : [],
  );
  const isNew = (found: object): boolean => !seen.has(found) && Boolean(seen.add(found));
  const from = (backend: Backend, role: Role, isImplied?: true): Candidate[] =>
    isNew(backend)
      ? [
          { role, backend, ...(isImplied && { isImplied }) },
          ...(backend.settings.fallback ?? []).flatMap((next) => follow(next, role)),
        ]
      : [];
  const follow = (link: string | undefined, role: Role): Candidate[] => {
    if (!link) return [];
    const backend = findByName(roster.backends, link);
    if (backend) return from(backend, role);
    const [id = '', specialist] = specialistNamed(roster, link) ?? [];
    if (!specialist) return groupOf(roster.backends, link).flatMap((member) => from(member, role, true));
    const own = role.specialist
      ? { ...role, system: role.system ?? specialist.system, image: role.image ?? specialist.image }
      : roleOf(id, specialist);
    return isNew(specialist) ? [specialist.backend, specialist.fallback].flatMap((next) => follow(next, own)) : [];
  };
  return links.flatMap((link) => follow(link, given));
}

const hosts = new Map([
  ['gemini', 'generativelanguage.googleapis.com'],
  ['grok', 'api.x.ai'],
  ['groq', 'api.groq.com'],
  ['openrouter', 'openrouter.ai'],
]);

/** The backends that an alias stands for: `auto`, `local`, `cloud`, a type, or a provider. */
export function groupOf(backends: Backend[], alias: string): Backend[] {
  const name = foldName(alias);
  // A local engine that is down must not send a project to a cloud. That takes a name.
  if (name === 'auto') return backends.some(({ settings }) => settings.local) ? groupOf(backends, 'local') : backends;
  return backends.filter(({ settings: { local, discovered, type, baseUrl } }) => {
    if (name === 'local') return local;
    if (name === 'cloud') return !local && !discovered;
    if (name === 'claude') return type === 'anthropic' || type === 'claude-cli';
    return foldName(type) === name || (hosts.has(name) && hosts.get(name) === URL.parse(baseUrl)?.hostname);
  });
}

/** Splits a leading `@name` off a message. `@types/node` is no name. */
export function addresseeOf(message: string): { name: string; rest: string } | undefined {
  const [mention, name] =
    /^\s*@([\p{L}\p{N}_](?:[\p{L}\p{N}_.-]*[\p{L}\p{N}_])?)(?:[,:]\s*|\s+|$)/u.exec(message) ?? [];
  return mention && name ? { name, rest: message.slice(mention.length) } : undefined;
}
