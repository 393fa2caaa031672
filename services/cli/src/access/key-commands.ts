import type { Command } from 'commander';
import type { Setup } from '../setup.ts';

export function addKeyCommands(program: Command, setup: () => Setup): void {
  const keys = program.command('keys').description('manage the keys that other apps use');
  keys
    .command('list', { isDefault: true })
    .description('list the keys and their last use')
    .action(async () => (await import('./keys.ts')).listKeys(setup()));
  keys
    .command('create')
    .description('make a key and print it, once')
    .argument('<name>')
    .option('--asks-itself', 'the app asks its user, so it may grant folders and decide its own approvals')
    .action(async (name: string, { asksItself = false }: { asksItself?: boolean }) =>
      (await import('./keys.ts')).createKey(setup(), name, asksItself),
    );
  keys
    .command('revoke')
    .description('end a key for good')
    .argument('<name>')
    .action(async (name: string) => (await import('./keys.ts')).revokeKey(setup(), name));
}
