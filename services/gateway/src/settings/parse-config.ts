import type { Environment } from '@orchestrator/common';
import {
  type Config,
  configSchema,
  foldKey,
  foldName,
  graphFaults,
  isMapping,
  stepsOf,
  toolPacks,
} from '@orchestrator/proto';
import type * as z from 'zod';
import { builtInSpecialists } from './built-in.ts';
import { type Path, YamlSource } from './yaml-source.ts';

export interface ParsedConfig {
  /** Absent when there are errors. */
  config?: Config;
  errors: string[];
  warnings: string[];
}

const reference = /\$\{([A-Z0-9_]+)\}/g;

/** Each message names file, line and key. None quotes a value, which might be a key. */
export function parseConfig(file: string, text: string, variables: Environment): ParsedConfig {
  const source = new YamlSource(file, text);
  if (source.errors.length > 0) return { errors: source.errors, warnings: [] };

  const unset = new Map<string, string>();
  const written = expand(source.value ?? {}, [], (name, path) => {
    if (!variables[name]) unset.set(foldKey(path.join('.')), name);
    return variables[name] ?? '';
  });
  const parsed = configSchema.safeParse(written, { error: plainWords });
  if (!parsed.success) {
    const errors = parsed.error.issues.map(({ path, message }) => {
      const name = unset.get(foldKey(path.join('.')));
      return source.at(path, name ? `${message} (\${${name}} is not set)` : message);
    });
    return { errors, warnings: [] };
  }

  const config = parsed.data;
  const ignored = ignoredKeys(written, config, []);
  const misnamed = ignored.filter((path) => isMisnamedAddress(path, config));
  if (misnamed.length > 0)
    return {
      errors: misnamed.map((path) => source.at(path, 'is not a known key; the address goes in baseUrl')),
      warnings: [],
    };
  const warnings = ignored.map((path) => source.at(path, 'is not a known key, and is ignored'));
  warnings.push(
    ...unknownNames(config).map((path) => source.at(path, 'names no backend or specialist, and is ignored')),
  );
  warnings.push(...unusableParts(config).map(([path, why]) => source.at(path, why)));

  return { config, errors: [], warnings };
}

/** Expands after parsing, so that a variable's value is never read as YAML. */
function expand(value: unknown, path: Path, lookUp: (name: string, path: Path) => string): unknown {
  if (typeof value === 'string') return value.replaceAll(reference, (_, name: string) => lookUp(name, path));
  if (Array.isArray(value)) return value.map((item, index) => expand(item, [...path, index], lookUp));
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expand(item, [...path, key], lookUp)]));
}

function ignoredKeys(written: unknown, kept: unknown, path: Path): Path[] {
  if (typeof written !== 'object' || written === null || typeof kept !== 'object' || kept === null) return [];
  const keptByKey = new Map(Object.entries(kept).map(([key, value]) => [foldKey(key), [key, value] as const]));
  return Object.entries(written).flatMap(([key, value]): Path[] => {
    const match = Object.hasOwn(kept, key)
      ? ([key, (kept as Record<string, unknown>)[key]] as const)
      : keptByKey.get(foldKey(key));
    if (match) return ignoredKeys(value, match[1], [...path, match[0]]);
    // `x-` is YAML's custom for a block that only holds anchors.
    return value === null || key.startsWith('x-') ? [] : [[...path, key]];
  });
}

/** A specialist's own references are shown by `list_agents`. With no backends configured, any name may be discovered. */
function unknownNames({ backends, specialists, debate, routing, embedding }: Config): Path[] {
  const known = [
    ...Object.keys(backends),
    ...Object.keys(specialists),
    ...builtInSpecialists,
    ...Object.values(backends).flatMap(({ nickname }) => nickname ?? []),
  ].map(foldName);
  const references: [Path, string | undefined][] = [
    ...Object.entries(backends).flatMap(([id, { fallback = [] }]) =>
      fallback.map((name): [Path, string] => [['backends', id, 'fallback'], name]),
    ),
    ...(debate?.seats ?? []).map(({ backend }, index): [Path, string] => [['debate', 'seats', index], backend]),
    [['embedding', 'backend'], embedding?.backend],
    [['debate', 'closer'], debate?.closer],
    [['routing', 'classifier'], routing?.classifier],
  ];
  if (Object.keys(backends).length === 0) return [];
  return references.filter(([, name]) => name && !known.includes(foldName(name))).map(([path]) => path);
}

/** Only a warning, so that one bad workflow leaves the rest of the config in force. Its use is refused. */
function unusableParts({ workflows, specialists, toolServers }: Config): [Path, string][] {
  const tools = [...toolPacks, ...Object.keys(toolServers)];
  return [
    ...Object.entries(workflows).flatMap(([id, workflow]) =>
      graphFaults(stepsOf(workflow)).map((fault): [Path, string] => [['workflows', id], `cannot run: ${fault}`]),
    ),
    ...Object.entries(specialists).flatMap(([id, { tools: named = [] }]) =>
      named.every((name) => tools.some((tool) => foldName(tool) === foldName(name)))
        ? []
        : [[['specialists', id, 'tools'], `may name only ${tools.join(', ')}`] as [Path, string]],
    ),
  ];
}

/** Ignoring `api_base:` would send prompts and keys meant for that address to the type's default one. */
function isMisnamedAddress([section, id, key]: Path, config: Config): boolean {
  const backend = section === 'backends' ? config.backends[String(id)] : undefined;
  if (!backend || 'baseUrl' in backend || ['cursor', 'http', 'claude-cli'].includes(backend.type)) return false;
  return /ur[li]|host|base|endpoint|address|server|port/i.test(String(key));
}

const kinds: Record<string, string> = {
  string: 'text (put it in quotes)',
  array: 'a list',
  int: 'a whole number',
  number: 'a number',
};

function plainWords(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined
        ? 'is missing'
        : `must be ${kinds[issue.expected] ?? 'a block of indented keys'}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'invalid_union':
      return 'options' in issue ? `must be one of ${(issue.options as string[]).join(', ')}` : undefined;
    case 'too_small':
      return 'must be above 0';
    case 'too_big':
      return `is over the limit of ${String(issue.maximum)}`;
    default:
      return undefined;
  }
}
