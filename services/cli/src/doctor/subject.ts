import { basename } from 'node:path';
import { readAllowlist, readConfig, readVariables, sharesOf } from '@orchestrator/gateway/settings';
import {
  type Client,
  type ConfigStatus,
  type Operations,
  operations,
  OrchestratorError,
  type Output,
  type Shares,
} from '@orchestrator/proto';
import { ownerClient } from '../call.ts';
import type { Setup } from '../setup.ts';
import { runningStack, type StackRecord } from '../state/stack-lock.ts';

const patienceMs = 5000;

/** What the checks look at, read once for all of them. */
export interface Subject extends Setup {
  /** The config as its file is now. */
  config: ConfigStatus;
  /** Absent when the config has errors. */
  shares?: Shares;
  stack?: StackRecord;
  /** Each service's state, if the stack runs and its gateway answers. */
  services?: Record<string, 'up' | 'down'>;
  /** Only of a stack that is whole. Otherwise the checks go by the files, so that one fault is reported once. */
  live?: { client: Client; agents: Output<Operations['list_agents']> };
  /** Why the stack could not be asked. */
  failure?: unknown;
}

export async function readSubject(setup: Setup): Promise<Subject> {
  const subject: Subject = { ...setup, ...readSettings(setup) };
  try {
    subject.stack = runningStack(setup.layout);
    if (!subject.stack) return subject;
    subject.services = await servicesAt(subject.stack.origin);
    if (Object.values(subject.services).includes('down')) return subject;
    const client = ownerClient(setup.layout);
    return { ...subject, live: { client, agents: await client.call(operations.list_agents, {}) } };
  } catch (failure) {
    return { ...subject, failure };
  }
}

function readSettings({ layout, shell }: Setup): Pick<Subject, 'config' | 'shares'> {
  const file = basename(layout.configFile);
  try {
    const variables = readVariables(layout, shell);
    const { config, errors, warnings } = readConfig(layout, variables);
    const shares = config && sharesOf(config, variables, readAllowlist(layout, warnings));
    return { config: { file, errors, warnings }, shares };
  } catch (error) {
    if (!(error instanceof OrchestratorError)) throw error;
    return { config: { file, errors: [`${error.message} ${error.problem.nextStep}`], warnings: [] } };
  }
}

async function servicesAt(origin: string): Promise<NonNullable<Subject['services']>> {
  const health = await fetch(`${origin}/health`, { signal: AbortSignal.timeout(patienceMs) })
    .then((response) => response.json() as Promise<Pick<Subject, 'services'>>)
    .catch(() => undefined);
  if (health?.services) return health.services;
  throw new OrchestratorError(
    'unavailable',
    `The stack is running, but its gateway does not answer at ${origin}.`,
    'If it is not just starting, read its log and restart it.',
  );
}
