import type { Plan, Speaker } from '../strategies/plan.ts';
import { type Intent, readIntent } from './intent.ts';
import type { Roster } from './names.ts';
import type { Request } from './request.ts';
import { howToAllowDeviceOutput, route } from './route.ts';

const blindNotice = `The models cannot see your terminal: its output goes to local models only, and none is answering this message. They were sent just your words. ${howToAllowDeviceOutput}`;
const blindRules =
  'You are helping a network engineer. You cannot see their terminal or run anything in it. Answer in plain text, and say which commands would show what you need.';

/** Chooses the speakers as for any message, and puts them under Late's time limit. */
export async function routeLate(roster: Roster, request: Request, rules: string): Promise<Plan> {
  // To an operator, "show hardware" is about the switch.
  const intent: Intent = /orchestrator/i.test(request.words) ? readIntent(request.words).intent : 'question';
  const plan = await route(roster, request, () => Promise.resolve(intent));
  const { budgetMs, graceMs } = roster.settings.late;
  const timing = { strategy: 'late', budgetMs, graceMs } as const;
  const seats = seatsOf(plan);
  const [first] = seats;
  const backend = roster.backends.find(({ settings }) => settings.id === first?.backend);
  if (backend && (!request.localOnly || (await backend.status()).trusted)) {
    const closer = plan.strategy === 'debate' ? plan.closer : undefined;
    return { ...timing, seats, closer, spares: sparesOf(plan), system: rules, reason: plan.reason };
  }
  if (!request.localOnly || request.keptLocal || plan.strategy === 'control') return plan;

  const blind = await route(roster, { ...request, localOnly: false }, () => Promise.resolve(intent));
  if (blind.strategy === 'notice') return plan;
  return {
    ...timing,
    seats: seatsOf(blind),
    spares: sparesOf(blind),
    blind: true,
    notice: blindNotice,
    system: blindRules,
    reason: blind.reason,
  };
}

function seatsOf(plan: Plan): Speaker[] {
  if (plan.strategy === 'single') return [plan.speaker];
  return plan.strategy === 'debate' ? plan.seats : [];
}

function sparesOf(plan: Plan): Speaker[] {
  return plan.strategy === 'single' ? (plan.fallbacks ?? []) : [];
}
