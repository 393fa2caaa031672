import type { BackendStatus } from '@orchestrator/proto';
import { type Finding, fromReason, ok, problem, warning } from '../findings.ts';
import { loneBackend, needsStack } from '../lone-backend.ts';
import type { Subject } from '../subject.ts';

export async function backends({ live, shares, layout, config }: Subject): Promise<Finding | Finding[]> {
  if (!live && !shares) return warning('They were not checked.', 'Mend the config first.');
  const all = live ? [] : (shares?.router.backends ?? []);
  const checkable = all.filter((settings) => !needsStack(settings));
  const statuses =
    live?.agents.backends ??
    (await Promise.all(checkable.map((settings) => loneBackend(settings, layout).fullStatus())));
  const findings = [
    ...statuses
      .filter(({ discovered, running }) => !discovered || running)
      .map((status) => findingOf(status, statuses)),
    ...all
      .filter(needsStack)
      .map(({ id }) =>
        warning(`${id} can be checked only by a running stack.`, 'Run `doctor` again once all services are up.'),
      ),
  ];
  if (findings.length > 0) return findings;
  return problem(
    'None is configured, and no model server was found.',
    `Get a model from Local models in the GUI, start a model server, or add a backend to ${config.file}.`,
  );
}

function findingOf(
  { id, ready, reason, model = id, onDemand, running, discovered }: BackendStatus,
  all: BackendStatus[],
): Finding {
  // Nobody has asked for a server that was only found.
  const unneeded = discovered && all.some((other) => other.ready);
  if (!ready)
    return fromReason(unneeded ? warning : problem, reason ?? `${id} is not ready.`, `Check the settings of ${id}.`);
  return ok(onDemand && !running ? `${id} starts ${model} when a message comes.` : `${id} is ready, with ${model}.`);
}
