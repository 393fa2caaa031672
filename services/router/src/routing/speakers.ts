import { type BackendStatus, OrchestratorError } from '@orchestrator/proto';
import { modelsOpenToAll } from '../backends/describe-backend.ts';
import type { Speaker } from '../strategies/plan.ts';
import { type Candidate, chainOf, type Roster } from './names.ts';
import type { Request } from './request.ts';

const mostImplied = 3;

export interface Checked extends Candidate {
  status: BackendStatus;
  stance?: string | undefined;
}

export function check<C extends Candidate>(candidates: C[]): Promise<(C & Checked)[]> {
  return Promise.all(candidates.map(async (candidate) => ({ ...candidate, status: await candidate.backend.status() })));
}

export function canServe({ status }: Checked, { localOnly, needs }: Pick<Request, 'localOnly' | 'needs'>): boolean {
  return status.ready && (status.trusted || !localOnly) && (needs !== 'tools' || status.capabilities.includes('tools'));
}

/** Leaves out those that no one named and that cannot serve, and all but the first few of the others. */
export function narrowed(chain: Checked[], request: Pick<Request, 'localOnly' | 'needs'>): Checked[] {
  const isAwake = ({ status }: Checked): boolean => !status.onDemand || status.running === true;
  const implied = chain.filter((candidate) => candidate.isImplied && canServe(candidate, request));
  const best = implied.toSorted((a, b) => Number(isAwake(b)) - Number(isAwake(a))).slice(0, mostImplied);
  return chain.flatMap((candidate) =>
    candidate.isImplied ? (implied.includes(candidate) && best.shift()) || [] : candidate,
  );
}

export function speakerOf({ status, role, stance }: Checked): Speaker {
  return {
    ...role,
    backend: status.id,
    model: status.model ?? status.id,
    nickname: status.nickname,
    stance,
    onDemand: status.onDemand,
  };
}

/** With the model that the caller asked for, if any. One that is not ready cannot say which it offers. */
export async function speakerWithModel(
  chosen: Checked,
  { model, caller }: Pick<Request, 'model' | 'caller'>,
): Promise<Speaker> {
  if (model === undefined || model === chosen.status.model) return speakerOf(chosen);
  const status = await chosen.backend.fullStatus();
  const choices = caller.role === 'owner' ? status.modelChoices : modelsOpenToAll(status);
  if (choices.includes(model)) return { ...speakerOf(chosen), model };
  if (!status.ready) return speakerOf(chosen);
  throw new OrchestratorError(
    'invalid_input',
    `${status.id} does not offer the model "${model}"${caller.role === 'owner' ? '' : ' to anyone but the owner, if at all'}.`,
    `Use one of: ${choices.slice(0, 30).join(', ')}.`,
  );
}

/** The first backend that can serve for a name, through its fallbacks. */
export async function standIn(
  roster: Roster,
  name: string,
  request: Pick<Request, 'localOnly' | 'needs'>,
): Promise<Checked | undefined> {
  return (await check(chainOf(roster, name))).find((candidate) => canServe(candidate, request));
}
