import { type BackendStatus, OrchestratorError } from '@orchestrator/proto';
import type { Backend } from '../backends/backend.ts';
import { setupHelp } from '../backends/setup-help.ts';
import type { Plan } from '../runs/strategies.ts';

export interface Choice {
  pin: string;
  model: string | undefined;
  localOnly: boolean;
  lastBackend: string | undefined;
}

/** Pins that leave the choice to us. Late always sends `debate`, which one speaker answers. */
const automaticPins = ['auto', 'single', 'debate', 'local'];

const noLocalBackend =
  'This chat holds device output, which goes to local models only, and no local model is ready. ' +
  'The owner can start Ollama or llama-server, or mark a trusted backend `local: true` in `agents.config.yaml`.';

/** Decides who answers a message. */
export async function route(backends: Backend[], choice: Choice): Promise<Plan> {
  const pin = choice.pin.toLowerCase();
  const pinned =
    backends.find(({ settings }) => settings.id === choice.pin) ??
    backends.find(({ settings }) => settings.id.toLowerCase() === pin);
  if (pinned) return routeToPinned(await pinned.status(), choice);

  const candidates = automaticPins.includes(pin) ? backends : backends.filter(({ settings }) => settings.type === pin);
  if (candidates.length === 0 && !automaticPins.includes(pin)) {
    const known = ['auto', 'local', ...backends.map(({ settings }) => settings.id)].join(', ');
    throw new OrchestratorError('invalid_input', `There is no backend "${choice.pin}".`, `Use one of: ${known}.`);
  }
  // A local engine that is down must not send the chat so far to a cloud. That takes a pin.
  const last = backends.find(({ settings }) => settings.id === choice.lastBackend);
  const wasLocal = choice.lastBackend !== undefined && (last?.settings.local ?? true);
  return routeToFirstReady(
    candidates,
    choice,
    choice.localOnly || pin === 'local' || (wasLocal && automaticPins.includes(pin)),
  );
}

/** One that is not ready is still asked: its own failure, in the thread, is more current than our last check. */
function routeToPinned(status: BackendStatus, choice: Choice): Plan {
  if (status.model === undefined && status.discovered) return { strategy: 'notice', text: status.reason ?? '' };
  return single(status, choice);
}

async function routeToFirstReady(backends: Backend[], choice: Choice, mustBeLocal: boolean): Promise<Plan> {
  const localFirst = backends.toSorted((a, b) => Number(b.settings.local) - Number(a.settings.local));
  const checks = localFirst.map((backend) => backend.status());
  for (const check of checks) {
    const status = await check;
    if (status.ready && (status.local || !mustBeLocal)) return single(status, choice);
  }
  const statuses = await Promise.all(checks);
  if (!statuses.some(({ ready }) => ready)) return { strategy: 'notice', text: setupHelp(statuses) };
  return {
    strategy: 'notice',
    text: choice.localOnly
      ? noLocalBackend
      : 'No local model is ready. Start one, or pick a remote backend by name, which sends it this chat.',
  };
}

function single({ id, ready, model, modelChoices, nickname }: BackendStatus, choice: Choice): Plan {
  const offered = choice.model === undefined || modelChoices.includes(choice.model);
  if (!offered && ready) {
    throw new OrchestratorError(
      'invalid_input',
      `${id} does not offer the model "${String(choice.model)}".`,
      `Use one of: ${modelChoices.join(', ')}.`,
    );
  }
  return {
    strategy: 'single',
    speaker: { backend: id, model: (offered ? choice.model : undefined) ?? model ?? id, nickname },
  };
}
