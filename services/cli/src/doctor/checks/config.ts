import { existsSync } from 'node:fs';
import { operations } from '@orchestrator/proto';
import { chainFor, chainOf } from '@orchestrator/router/names';
import { type Finding, fromReason, ok, problem, warning } from '../findings.ts';
import { loneBackend } from '../lone-backend.ts';
import type { Subject } from '../subject.ts';

export function configFile({ config, live, layout }: Subject): Finding | Finding[] {
  // A running stack has the variables of its own shell.
  const { errors, warnings } = live?.agents.config ?? config;
  const until = live ? ' Until then, the last good config stays in force.' : '';
  const findings = [
    ...errors.map((error) => fromReason(problem, error, `Correct that line.${until}`)),
    ...warnings.map((text) => warning(text, 'Correct it, or take it out.')),
  ];
  if (findings.length > 0) return findings;
  return ok(existsSync(layout.configFile) ? `${layout.configFile} is valid.` : 'There is none; `init` writes one.');
}

/** Specialists and workflows, whose names the router looks up only when they are used. */
export function names({ shares, layout }: Subject): Finding | Finding[] {
  if (!shares) return [];
  const { backends, specialists, workflows, team, builtIn } = shares.router;
  const roster = { backends: backends.map((settings) => loneBackend(settings, layout)), settings: shares.router };
  const references = [
    ...Object.entries(specialists).flatMap(([id, { backend, fallback, escalateTo }]) =>
      builtIn.includes(id)
        ? []
        : [backend, fallback, escalateTo].map((name) => ({ user: `The specialist ${id}`, name })),
    ),
    ...Object.entries(workflows).flatMap(([id, { steps }]) =>
      steps.flatMap(({ specialist, backend }) =>
        [specialist, backend].map((name) => ({ user: `The workflow ${id}`, name })),
      ),
    ),
    ...[team.planner, ...team.coders, team.reviewer].map((name) => ({ user: 'The team', name })),
  ].filter(({ name }) => name && name !== 'auto' && !builtIn.includes(name));
  if (references.length === 0) return [];
  const known = [...backends.map(({ id }) => id), ...Object.keys(specialists).filter((id) => !builtIn.includes(id))];
  const usable = known.filter((name) => chainOf(roster, name).length > 0);
  const remedy = usable.length > 0 ? `Add it, or name one of ${usable.join(', ')}.` : 'Add it under `backends:`.';
  const findings = references.flatMap(({ user, name }) =>
    chainFor(roster, [name], {}).length === 0
      ? problem(`${user} names ${name ?? ''}, which is no specialist or leads to no backend.`, remedy)
      : [],
  );
  return findings.length > 0 ? findings : ok('Every specialist and workflow leads to a backend.');
}

/** Tool servers, web search and the embedder, which only a running stack can try. */
export async function tools({ live, shares }: Subject): Promise<Finding[]> {
  const { toolServers = {}, research, embedding } = shares?.router ?? {};
  if (!live && (Object.keys(toolServers).length > 0 || research?.searchUrl || embedding))
    return [
      warning('Tool servers, web search and the embedder were not tried.', 'Start the stack, and run this again.'),
    ];
  const checked = (await live?.client.call(operations.check_tools, {})) ?? [];
  return checked.map(({ setting, problem: found, tools: offered }) =>
    found
      ? problem(found.error, found.nextStep)
      : ok(`${setting} ${offered ? `offers ${offered.join(', ')}` : 'answers'}.`),
  );
}

export function hubToken({ shares }: Subject): Finding | Finding[] {
  if (!shares) return [];
  return ok(
    shares['model-downloader'].hfToken ? 'Set.' : 'Not set. Only gated models need one; `models token` saves it.',
  );
}
