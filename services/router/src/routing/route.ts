import { limits } from '@orchestrator/proto';
import { setupHelp } from '../backends/setup-help.ts';
import type { Plan, Speaker } from '../strategies/plan.ts';
import { type Intent, isControl } from './intent.ts';
import { chainOf, groupOf, knownNames, modes, type Roster, unknownName } from './names.ts';
import type { Request } from './request.ts';
import { canServe, check, type Checked, narrowed, speakerOf, speakerWithModel, standIn } from './speakers.ts';

export const howToAllowDeviceOutput =
  'The owner can start a local model (Ollama, llama-server, vLLM or late-infer), or set `trusted: true` on a backend in `agents.config.yaml`.';

/** Decides who answers a message, and says why. `intentOf` is called only if the choice is ours. */
export async function route(roster: Roster, request: Request, intentOf: () => Promise<Intent>): Promise<Plan> {
  const pin = request.pin.toLowerCase();
  if (modes.includes(pin)) {
    const intent = await intentOf();
    if (!isControl(intent)) return routeByMode(roster, request, intent);
    return {
      strategy: 'control',
      topic: intent,
      caller: request.caller,
      reason: 'This is about the orchestrator, so it answered itself.',
    };
  }
  const chain = chainOf(roster, request.pin);
  const usableChain = narrowed(await check(chain), request);
  if (usableChain.length > 0) return routeToNamed(usableChain, request);
  if (chain.length > 0) return nobody(await check(chain), request, `No model is ready for ${request.pin}.`);
  const group = groupOf(roster.backends, pin);
  if (group.length === 0 && pin !== 'local' && pin !== 'cloud') {
    throw unknownName(request.pin, knownNames(roster));
  }
  const checked = await check(group.map((backend) => ({ backend })));
  const usable = checked.filter(
    (candidate) => canServe(candidate, request) && (pin !== 'local' || candidate.status.local),
  );
  if (usable.length > 0) return toFirst(roster, usable, request, `Pinned to ${pin}.`);
  const none = `No ${pin} backend is ready.`;
  return group.length > 0 ? nobody(checked, request, none) : notice(none);
}

/** With no fallback ready, the first is still asked: its own failure is more current than our last check. */
async function routeToNamed(chain: Checked[], request: Request): Promise<Plan> {
  const [named, ...fallbacks] = chain as [Checked, ...Checked[]];
  const [next, ...later] = fallbacks.filter((candidate) => canServe(candidate, request));
  const { id, model, discovered, ready, reason = '' } = named.status;
  if (next && !canServe(named, request)) {
    const why = ready ? 'may not take this request' : 'is not ready';
    return {
      strategy: 'single',
      speaker: speakerOf(next),
      fallbacks: later.map(speakerOf),
      reason: `${id} ${why}, so its fallback answered.`,
    };
  }
  if (model === undefined && discovered) return notice(reason);
  const speaker = await speakerWithModel(named, request);
  return {
    strategy: 'single',
    speaker,
    fallbacks: [...(next ? [next] : []), ...later].map(speakerOf),
    reason: `Pinned to ${request.pin}.`,
  };
}

async function routeByMode(roster: Roster, request: Request, intent: Intent): Promise<Plan> {
  const all = await check(roster.backends.map((backend) => ({ backend })));
  const ready = all
    .filter((candidate) => canServe(candidate, request))
    .toSorted((a, b) => Number(b.status.local) - Number(a.status.local) || Number(isAsleep(a)) - Number(isAsleep(b)));
  const local = ready.filter(({ status }) => status.local);
  // A local engine that is down must not send the chat so far to a cloud. That takes a pin.
  const stayedLocal =
    request.spoken.length > 0 &&
    request.spoken.every((id) => all.find(({ status }) => status.id === id)?.backend.settings.local ?? true);
  if (ready.length === 0 || (stayedLocal && !ready.some(({ status }) => status.trusted))) {
    return nobody(
      all,
      request,
      'No local model is ready. Start one, or pick a remote backend by name, which sends it this chat.',
    );
  }

  const mode = request.pin.toLowerCase();
  const localServers = new Set(local.filter((candidate) => !isAsleep(candidate)).map(({ status }) => status.baseUrl))
    .size;
  const everyone = mode === 'debate' || intent === 'work';
  const wanted =
    mode !== 'single' &&
    !request.needs &&
    (everyone || (intent === 'question' && localServers > 1 && roster.settings.routing.debateLocal));
  // An ordinary question is not worth a cloud's price, nor its knowing, nor loading another model.
  const mayJoin = (candidate: Checked): boolean => everyone || (candidate.status.local && !isAsleep(candidate));
  const seats = wanted ? (await seatsOf(roster, request, ready)).filter(mayJoin).slice(0, limits.debateSeats) : [];
  if (seats.length < 2) {
    const why = whyOne(mode, intent, request, wanted);
    return toFirst(
      roster,
      seats.length > 0 ? seats : ready,
      request,
      `${why} ${local.length > 0 ? 'Local backends go first.' : ''}`.trim(),
    );
  }

  const { closer: name, maxRounds, stallMs } = roster.settings.debate;
  const closer = name ? await standIn(roster, name, request) : seats.find(({ status }) => !status.local);
  const cause =
    mode === 'debate'
      ? 'Pinned to debate'
      : everyone
        ? 'Plans, fixes and reviews are debated'
        : `${String(localServers)} local servers are running, so they debate`;
  return {
    strategy: 'debate',
    seats: toldApart(seats.map(speakerOf)),
    closer: closer && mayJoin(closer) ? speakerOf({ ...closer, stance: undefined }) : undefined,
    maxRounds,
    stallMs,
    reason: `${cause}.`,
  };
}

function isAsleep({ status }: Checked): boolean {
  return status.onDemand === true && !status.running;
}

/** Numbers the seats of a backend that has several. */
function toldApart(seats: Speaker[]): Speaker[] {
  return seats.map((seat) => {
    const twins = seats.filter(({ backend }) => backend === seat.backend);
    return twins.length > 1
      ? { ...seat, nickname: `${seat.nickname ?? seat.backend} ${String(twins.indexOf(seat) + 1)}` }
      : seat;
  });
}

async function seatsOf(roster: Roster, request: Request, ready: Checked[]): Promise<Checked[]> {
  const { seats } = roster.settings.debate;
  if (seats.length === 0) return ready;
  const filled = await Promise.all(
    seats.map(async ({ backend, stance }) => {
      const candidate = await standIn(roster, backend, request);
      return candidate ? { ...candidate, stance } : [];
    }),
  );
  return filled.flat();
}

function whyOne(mode: string, intent: Intent, { needs }: Request, wantedDebate: boolean): string {
  if (mode === 'single') return 'Pinned to a single model.';
  if (needs) return 'A request with tools, images or a response format goes to one model.';
  if (wantedDebate) return 'A debate needs two seats whose backends are ready.';
  return intent === 'chat' ? 'Small talk needs one model.' : 'An ordinary question needs one model.';
}

/** The fallbacks are those in the config, then the other candidates. Only the config leads from local to remote. */
async function toFirst(roster: Roster, candidates: Checked[], request: Request, reason: string): Promise<Plan> {
  const [first, ...others] = candidates as [Checked, ...Checked[]];
  const configured = (await check(chainOf(roster, first.status.id).slice(1))).filter((next) => canServe(next, request));
  const alike = others.filter(
    ({ status, backend }) =>
      (status.local || !first.status.local) && !configured.some((next) => next.backend === backend),
  );
  return {
    strategy: 'single',
    speaker: await speakerWithModel(first, request),
    fallbacks: [...configured, ...alike].map(speakerOf),
    reason,
  };
}

function nobody(candidates: Checked[], { localOnly, needs }: Request, otherwise: string): Plan {
  const statuses = candidates.map(({ status }) => status);
  if (!statuses.some(({ ready }) => ready)) return notice(setupHelp(statuses));
  if (localOnly)
    return notice(
      `This chat is marked local-only or holds device output, so it goes to local models only, and none is ready. ${howToAllowDeviceOutput}`,
    );
  return notice(needs === 'tools' ? 'None of the ready backends takes tools.' : otherwise);
}

function notice(text: string): Plan {
  return { strategy: 'notice', text, reason: 'No backend could answer.' };
}
