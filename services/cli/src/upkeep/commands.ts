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
    .command('backup')
    .description('write the databases, config, secrets and logos to one archive; the stack may be running')
    .argument('[file]', 'by default, a dated name in this folder')
    .option('--weights', 'also the models')
    .action(async (file: string | undefined, { weights = false }: { weights?: boolean }) =>
      (await import('./backup/backup.ts')).backup(setup(), file, weights),
    );
  program
    .command('restore')
    .description('bring back a backup; asks before it stops the stack or sets anything aside')
    .argument('<file>')
    .option('--yes', 'do not ask')
    .action(async (file: string, { yes = false }: { yes?: boolean }) =>
      (await import('./backup/restore.ts')).restore(setup(), file, yes),
    );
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
