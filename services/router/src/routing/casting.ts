import { foldName, OrchestratorError } from '@orchestrator/proto';
import type { Speaker } from '../strategies/plan.ts';
import { chainFor, chainOf, findByName, roleOf, type Roster, specialistNamed } from './names.ts';
import type { Request } from './request.ts';
import { canServe, check, narrowed, speakerOf, speakerWithModel } from './speakers.ts';

export type Wish = Pick<Request, 'caller' | 'localOnly' | 'model'> & { backend?: string | undefined };

/** Who plays a specialist: the first that is ready, its fallbacks, and last the one to escalate to. A backend plays itself. */
export async function castFor(roster: Roster, name: string, wish: Wish): Promise<[Speaker, ...Speaker[]]> {
  const [id, specialist] = specialistNamed(roster, name) ?? [];
  if (!specialist && !findByName(roster.backends, name)) throw unknownSpecialist(roster, name);
  const role = id && specialist ? roleOf(id, specialist) : {};
  const chain = wish.backend
    ? chainFor(roster, [wish.backend], role)
    : specialist
      ? chainFor(roster, [specialist.backend, specialist.fallback], role)
      : chainOf(roster, name);
  if (wish.backend && chain.length === 0)
    throw new OrchestratorError(
      'invalid_input',
      `There is no backend "${wish.backend}" for ${name} to use.`,
      `Name one of: ${roster.backends.map(({ settings }) => settings.id).join(', ')}.`,
    );
  const checked = await check(chain);
  const [first, ...others] = narrowed(checked, wish).filter((candidate) => canServe(candidate, wish));
  if (!first) {
    const reasons = checked
      .filter(({ status }) => !status.discovered || status.running)
      .map(({ status }) => status.reason ?? `${status.id} is not local, and this run is.`);
    const named = [specialist?.backend, specialist?.fallback].filter(Boolean).join(' or ');
    const why =
      reasons.slice(0, 3).join(' ') ||
      (chain.length > 0 || named === 'auto' ? 'No model server is running.' : `There is no backend ${named}.`);
    throw new OrchestratorError(
      'conflict',
      `No model is ready for ${name}. ${why}`,
      `Start a model, or set specialists.${name}.backend in agents.config.yaml.`,
    );
  }
  const stronger = (await check(chainFor(roster, [specialist?.escalateTo], role))).find(
    (candidate) => canServe(candidate, wish) && candidate.backend !== first.backend,
  );
  const fallbacks = others.map(speakerOf);
  const speakers = [await speakerWithModel(first, wish), ...fallbacks].map((speaker, index) => ({
    ...speaker,
    mayEscalate: stronger && [first, ...others][index]?.status.local && speaker.backend !== stronger.status.id,
  }));
  return [...speakers, ...(stronger ? [{ ...speakerOf(stronger), escalation: true }] : [])] as [Speaker, ...Speaker[]];
}

export function unknownSpecialist({ settings }: Roster, name: string): OrchestratorError {
  return new OrchestratorError(
    'invalid_input',
    `There is no specialist "${name.slice(0, 80)}".`,
    `Use one of: ${Object.keys(settings.specialists).join(', ')}.`,
  );
}

export function exists(roster: Roster, name: string): boolean {
  return Boolean(
    specialistNamed(roster, name) ?? roster.backends.some(({ settings }) => foldName(settings.id) === foldName(name)),
  );
}
