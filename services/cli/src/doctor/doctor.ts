import { styleText } from 'node:util';
import { revealed } from '@orchestrator/proto';
import type { Setup } from '../setup.ts';
import { backends } from './checks/backends.ts';
import { configFile, hubToken, names, tools } from './checks/config.ts';
import { docker } from './checks/docker.ts';
import { grantedFolders, modelStore, stateFolder } from './checks/folders.ts';
import { engines, hardware, sandbox } from './checks/machine.ts';
import { access, natsServer, node, port, services, traces } from './checks/stack.ts';
import { type Finding, fromError } from './findings.ts';
import { readSubject, type Subject } from './subject.ts';

/** It changes nothing. What it throws is reported as a problem. */
type Check = (subject: Subject) => Finding | Finding[] | Promise<Finding | Finding[]>;

/** They run side by side, and are printed in this order. */
const checks: Record<string, Check> = {
  node,
  'nats-server': natsServer,
  state: stateFolder,
  config: configFile,
  port,
  services,
  access,
  backends,
  names,
  tools,
  hardware,
  store: modelStore,
  engines,
  docker,
  sandbox,
  folders: grantedFolders,
  'hub-token': hubToken,
  traces,
};

type Line = Finding & { check: string };

export interface DoctorReport {
  ok: boolean;
  findings: Line[];
}

const colours = { ok: 'green', warning: 'yellow', problem: 'red' } as const;

export async function doctor(setup: () => Setup, json: boolean): Promise<void> {
  const findings = await examine(setup).catch((error: unknown) => [{ check: 'settings', ...fromError(error) }]);
  const report: DoctorReport = { ok: findings.every(({ level }) => level !== 'problem'), findings };
  console.log(json ? JSON.stringify(report, null, 2) : inWords(findings));
  process.exitCode = report.ok ? 0 : 1;
}

async function examine(setup: () => Setup): Promise<Line[]> {
  const subject = await readSubject(setup());
  const lines = Object.entries(checks).map(async ([check, run]) => {
    const found = await Promise.try(run, subject).catch(fromError);
    return [found].flat().map((finding) => ({ check, ...finding }));
  });
  return (await Promise.all(lines)).flat();
}

function inWords(findings: Line[]): string {
  const levelWidth = 'warning  '.length;
  const checkWidth = Math.max(...findings.map(({ check }) => check.length)) + 2;
  const lines = findings.flatMap(({ level, check, message, nextStep }) => [
    // styleText leaves text plain where the output is no terminal.
    styleText(colours[level], level.padEnd(levelWidth)) + check.padEnd(checkWidth) + revealed(message),
    ...(nextStep ? [`${' '.repeat(levelWidth + checkWidth)}Next: ${revealed(nextStep)}`] : []),
  ]);
  const count = (level: Finding['level']): string => {
    const { length } = findings.filter((finding) => finding.level === level);
    return `${String(length)} ${level}${length === 1 ? '' : 's'}`;
  };
  return [...lines, '', `${count('problem')}, ${count('warning')}.`].join('\n');
}
