import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { collectorOf, requireCollector } from '@orchestrator/common';
import { operations } from '@orchestrator/proto';
import { howToGetNats, installedNats } from '../../bus/find-nats.ts';
import { requireFreePort } from '../../launcher/free-port.ts';
import { type Finding, fromError, ok, problem, warning } from '../findings.ts';
import type { Subject } from '../subject.ts';

const collectorPatienceMs = 3000;

/** On one that is too old, the command has ended with the remedy before it gets here. */
export function node(): Finding {
  return ok(`Node ${process.versions.node}.`);
}

export async function natsServer(subject: Subject): Promise<Finding> {
  if (subject.stack?.startedBy === 'compose') return ok('It runs in a container.');
  const program = await installedNats(subject);
  if (!program)
    return warning(`It is not installed, so ${subject.layout.command('start')} will try to fetch it.`, howToGetNats);
  const said = await promisify(execFile)(program, ['--version'], { timeout: 5000 }).catch(() => undefined);
  const version = /nats-server: v?(\d[\d.]*)/.exec(said?.stdout ?? '')?.[1];
  if (!version) return problem(`${program} does not run as nats-server.`, howToGetNats);
  return version.localeCompare('2.9', 'en', { numeric: true }) < 0
    ? problem(`${program} is version ${version}, which is too old.`, howToGetNats)
    : ok(`Version ${version}, at ${program}.`);
}

export async function port({ stack, doors }: Subject): Promise<Finding> {
  if (stack) return ok(`This stack has ${stack.origin}.`);
  await requireFreePort(doors);
  return ok(`${String(doors.port)} is free.`);
}

export function services({ stack, services: states = {}, failure, layout }: Subject): Finding | Finding[] {
  if (failure) return fromError(failure);
  if (!stack) {
    return warning(
      'The stack is not running, so its services and the folders granted in it were not checked.',
      `Start it with ${layout.command('start')}${layout.installedAs === 'checkout' ? ' or `docker compose up`' : ''}.`,
    );
  }
  const remedy = (name: string): string =>
    stack.startedBy === 'compose'
      ? `Read \`docker compose logs ${name} nats\`, then run \`docker compose up -d\`.`
      : `Read the log, then run ${layout.command('stop')} and ${layout.command('start')}.`;
  return Object.entries(states).map(([name, state]) =>
    state === 'up' ? ok(`${name} is up.`) : problem(`${name} does not answer.`, remedy(name)),
  );
}

export async function traces({ variables }: Subject): Promise<Finding> {
  const collector = collectorOf(variables);
  if (!collector) return ok('Off.');
  await requireCollector(collector, collectorPatienceMs);
  return ok(`The collector at ${collector.origin} takes them.`);
}

export async function access({ live }: Subject): Promise<Finding | Finding[]> {
  if (!live) return [];
  const { lanOrigin, mcpOnlyOrigin, problems } = await live.client.call(operations.get_access, {});
  // Those of the settings are reported with the config.
  const others = problems.filter((text) => !live.agents.config?.errors.includes(text));
  if (others.length > 0) return others.map((text) => problem(text, 'See docs/security.md for the settings.'));
  const open = [lanOrigin, mcpOnlyOrigin].filter(Boolean).join(' and ');
  return ok(open ? `Other computers can reach ${open}.` : 'Only this computer can reach it.');
}
