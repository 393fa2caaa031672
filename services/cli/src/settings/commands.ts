import { presetNames } from '@orchestrator/proto';
import { Argument, type Command } from 'commander';
import type { Setup } from '../setup.ts';
import type { AddOptions, BackendCommands, SetOptions } from './backends.ts';

export function addSettingsCommands(program: Command, setup: () => Setup): void {
  addBackendCommands(program.command('backends').description('add, change and test backends'), setup);
  addConfigCommands(program.command('config').description('read, check and save agents.config.yaml'), setup);
}

function addBackendCommands(backends: Command, setup: () => Setup): void {
  const load = async (): Promise<BackendCommands> => new (await import('./backends.ts')).BackendCommands(setup());
  backends
    .command('list', { isDefault: true })
    .description('say which are ready, and why the others are not')
    .option('--json')
    .action(async ({ json = false }: { json?: boolean }) => (await load()).list(json));
  backends
    .command('add')
    .description('add one from a preset')
    .addArgument(new Argument('<preset>').choices(presetNames))
    .option('--key-stdin', 'read its key from standard input')
    .option('--id <id>', "by default, the preset's name")
    .option('--model <model>', "by default, one is picked from the provider's list")
    .option('--base-url <url>', "in place of the preset's address")
    .action(async (preset: string, options: AddOptions) => (await load()).add(preset, options));
  backends
    .command('set')
    .description('change one; what is not given stays')
    .argument('<id>')
    .option('--model <model>')
    .option('--nickname <name>', 'an empty one takes it away')
    .option('--base-url <url>')
    .option('--local', 'it may be sent what is marked local')
    .option('--no-local')
    .option('--key-stdin', 'read a new key from standard input; an empty one takes the key out')
    .option('--send-key', 'send its present key to the new host')
    .option('--no-send-key', 'leave the key behind')
    .action(async (id: string, options: SetOptions) => (await load()).set(id, options));
  backends
    .command('models')
    .description('list the models that its server offers')
    .argument('<id>')
    .action(async (id: string) => (await load()).models(id));
  backends
    .command('test')
    .description('have it answer a short prompt; a cloud may charge for that')
    .argument('<id>')
    .action(async (id: string) => (await load()).test(id));
  backends
    .command('logo')
    .description('set its logo, or with no file take it away')
    .argument('<id>')
    .argument('[file]', 'PNG, JPEG or WebP, of at most 512 KiB')
    .action(async (id: string, file: string | undefined) => (await load()).logo(id, file));
  backends
    .command('remove')
    .description('take one out of the config')
    .argument('<id>')
    .action(async (id: string) => (await load()).remove(id));
  backends
    .command('reload')
    .description('read the config and the keys again')
    .action(async () => (await load()).reload());
}

function addConfigCommands(config: Command, setup: () => Setup): void {
  const load = (): Promise<typeof import('./config.ts')> => import('./config.ts');
  config
    .command('show', { isDefault: true })
    .description('print it, with any key hidden')
    .action(async () => (await load()).show(setup()));
  config
    .command('check')
    .description('list its errors and warnings, and exit with 1 on an error; needs no running stack')
    .argument('[file]', 'another file to check')
    .action(async (file: string | undefined) => (await load()).check(setup(), file));
  config
    .command('save')
    .description('replace it with a file that has no error and no new key')
    .argument('<file>', 'such as an edited copy of what `show` prints')
    .option('--send-keys', 'agree that keys go to the new hosts in it')
    .action(async (file: string, { sendKeys = false }: { sendKeys?: boolean }) =>
      (await load()).save(setup(), file, sendKeys),
    );
  config
    .command('schema')
    .description('print its JSON Schema, for editors')
    .action(async () => (await load()).schema());
}
