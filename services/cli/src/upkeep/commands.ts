import { type App, appSchema } from '@orchestrator/proto';
import { Argument, type Command } from 'commander';
import type { Setup } from '../setup.ts';
import type { UpdateOptions } from './update/update.ts';

export function addUpkeepCommands(program: Command, setup: () => Setup): void {
  program
    .command('import')
    .description("bring over an original installation's chats, grants, secrets, logos and models; overwrites nothing")
    .argument('<folder>', 'its checkout, or its state folder')
    .action(async (folder: string) => (await import('./import/import.ts')).importInstallation(setup(), folder));
  program
    .command('update')
    .description('check GitHub for newer releases of this app and Late, and ask before downloading them')
    .addArgument(new Argument('[app]').choices([...appSchema.options, 'both']).default('both'))
    .option('--check', 'only say what there is')
    .option('--yes', 'download without asking')
    .action(async (app: App | 'both', options: UpdateOptions) =>
      (await import('./update/update.ts')).update(setup(), app, options),
    );
}
