import { Layout } from '@orchestrator/common/disk';
import { type ServiceName, serviceNames } from '@orchestrator/proto';
import { Argument, type Command } from 'commander';
import type { Setup } from '../setup.ts';
import { becomeOwnerOf } from './privileges.ts';

type Part = 'nats' | ServiceName;

export function addContainerCommands(program: Command, setup: () => Setup, distDir: string): void {
  const container = program.command('container').description('entry points of docker-compose.yml');
  const part = new Argument('<part>').choices(['nats', ...serviceNames]);
  function setupAsUser(name: Part): Setup {
    const layout = new Layout(distDir, process.env);
    becomeOwnerOf(name === 'gateway' ? layout.stateDir : layout.serviceDir(name));
    return setup();
  }
  container.command('init').action(async () => (await import('./init.ts')).init(setup()));
  container
    .command('run')
    .addArgument(part)
    .action(async (name: Part) => (await import('./run.ts')).run(setupAsUser(name), name));
  container
    .command('health')
    .addArgument(part)
    .action(async (name: Part) => (await import('./health.ts')).health(setupAsUser(name), name));
}
