import type { Command } from 'commander';
import type { Setup } from '../setup.ts';

export function addSetupCommands(program: Command, setup: () => Setup): void {
  program
    .command('init')
    .description('write a first config, with the model servers that are running; overwrites nothing')
    .option('--json')
    .action(async ({ json = false }: { json?: boolean }) => (await import('./init.ts')).init(setup(), json));
  program
    .command('doctor')
    .description('check the set-up and say how to mend it; exits with 1 if there is a problem')
    .option('--json')
    .action(async ({ json = false }: { json?: boolean }) => (await import('./doctor.ts')).doctor(setup, json));
}
