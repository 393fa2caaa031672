import { engineKindSchema } from '@orchestrator/proto';
import { type Command, Option } from 'commander';
import type { FitOptions } from './fit.ts';
import type { Setup } from '../setup.ts';
import type { ModelsTerminal, StartOptions } from './terminal.ts';

const engine = (): Option =>
  new Option('--engine <engine>', 'by default, the one that suits the model and this computer').choices(
    engineKindSchema.options,
  );

export function addModelCommands(program: Command, setup: () => Setup): void {
  program
    .command('fit')
    .description('say how much memory a model needs, and whether it fits here; needs no running stack')
    .argument('<model>', 'a GGUF file, a config.json, or an id on Hugging Face')
    .option('--context <tokens>')
    .addOption(engine())
    .option('--json')
    .action(async (target: string, options: FitOptions) => (await import('./fit.ts')).fit(setup(), target, options));
  program
    .command('host')
    .description('let a stack under docker compose run engines and Claude Code on this computer, until Ctrl-C')
    .action(async () => (await import('../launcher/host.ts')).host(setup()));

  const terminal = async (): Promise<ModelsTerminal> => new (await import('./terminal.ts')).ModelsTerminal(setup());
  const models = program.command('models').description('download, start and stop local models');
  models
    .command('list', { isDefault: true })
    .description('show the memory, engines, added models, store and downloads')
    .action(async () => (await terminal()).list());
  models
    .command('search')
    .description('search Hugging Face; with no words, list the catalog')
    .argument('[words...]')
    .addOption(engine())
    .action(async (words: string[], options: StartOptions) =>
      (await terminal()).search(words.join(' '), options.engine),
    );
  models
    .command('download')
    .description('download a model and show the progress; it goes on after Ctrl-C')
    .argument('<model>')
    .addOption(new Option('--format <format>').choices(['gguf', 'safetensors']))
    .action(async (id: string, { format }: { format?: 'gguf' | 'safetensors' }) =>
      (await terminal()).download(id, format),
    );
  for (const verb of ['pause', 'resume', 'cancel'] as const) {
    models
      .command(verb)
      .description(`${verb} a download`)
      .argument('<download>', 'the start of its id')
      .action(async (id: string) => (await terminal()).control(id, verb));
  }
  models
    .command('start')
    .description('download a model and its engine if need be, run it, and add it as a backend')
    .argument('<model>')
    .addOption(engine())
    .option('--context <tokens>')
    .addOption(new Option('--runtime <where>').choices(['host', 'docker']))
    .option('--image <image>')
    .option('--trust-remote-code', "let vLLM run the repository's Python")
    .action(async (id: string, options: StartOptions) => (await terminal()).start(id, options));
  models
    .command('stop')
    .description('stop a model and free its memory')
    .argument('<backend>')
    .action(async (id: string) => (await terminal()).stop(id, false));
  models
    .command('remove')
    .description('stop a model and take it out of the config')
    .argument('<backend>')
    .action(async (id: string) => (await terminal()).stop(id, true));
  models
    .command('logs')
    .description("print the end of an engine's log")
    .argument('<backend>')
    .action(async (id: string) => (await terminal()).logs(id));
  models
    .command('delete')
    .description("delete a model's weights; needs --yes")
    .argument('<model>')
    .requiredOption('--yes', 'it cannot be undone')
    .action(async (id: string) => (await terminal()).delete(id));
  models
    .command('token')
    .description('save the Hugging Face token from standard input; an empty one clears it')
    .action(async () => (await terminal()).token());
}
