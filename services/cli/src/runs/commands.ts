import { logTypes, OrchestratorError, runKindSchema } from '@orchestrator/proto';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Setup } from '../setup.ts';
import type { ChatOptions } from './chat.ts';
import { exitCodes } from './exit-codes.ts';
import type { ListOptions, LogOptions } from './history.ts';
import type { Work } from './perform.ts';
import type { RunOptions } from './run.ts';
import { Terminal } from './terminal.ts';
import type { UsageOptions } from './usage.ts';

const runId = ['<run>', 'its id; the first characters are enough'] as const;
const threadId = ['<thread>', 'its id, or that of one of its runs; the first characters are enough'] as const;
const cwd = [
  '--cwd <folder>',
  'the folder that models work in, or "" for none; by default this one, if granted',
] as const;
const detach = ['--detach', "print the run's id and return at once"] as const;

function count(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number above 0.');
}

export function addRunCommands(program: Command, setup: () => Setup): void {
  // Wrong usage is reported before the options have been parsed.
  const wantsJson = (): boolean => process.argv.includes('--json');
  const perform = async (work: Work, withoutStack: number = exitCodes.noStack): Promise<void> =>
    (await import('./perform.ts')).perform(setup, wantsJson(), work, withoutStack);
  const command = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option('--json', 'print the result, or the error, as JSON')
      .configureOutput({ outputError: () => undefined })
      .exitOverride(({ exitCode, message }) => {
        if (exitCode === exitCodes.success) return;
        const error = message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
        const { problem } = new OrchestratorError('invalid_input', error, `\`${name} --help\` lists the options.`);
        new Terminal(wantsJson()).problem(problem);
        process.exit(exitCodes.usage);
      });

  command('chat', 'send a message and stream the answer; with none, on a terminal, hold a conversation')
    .argument('[message...]', 'by default, standard input')
    .option('--pin <who>', 'auto, single, debate, local, cloud, or a backend or specialist')
    .option('--thread <id>', 'go on in this thread, or in that of this run')
    .option('--attach <file>', 'a text file or an image; give it again for more', (file: string, files?: string[]) => [
      ...(files ?? []),
      file,
    ])
    .option('--local-only', 'keep the thread to local models, for good')
    .option(...cwd)
    .action((words: string[], options: ChatOptions) =>
      perform(async (connection) => (await import('./chat.ts')).chat(connection, words, options)),
    );
  command('rename', 'give a chat another title')
    .argument(...threadId)
    .argument('<title...>')
    .action((id: string, words: string[]) =>
      perform(async (connection) => (await import('./threads.ts')).renameThread(connection, id, words)),
    );
  command('export', 'print a chat as Markdown; with --json, all its branches')
    .argument(...threadId)
    .action((id: string) => perform(async (connection) => (await import('./threads.ts')).exportThread(connection, id)));
  command('run', 'give work to the specialists that suit it, follow it, and ask about its approvals')
    .argument('[prompt...]', 'by default, standard input')
    .addOption(new Option('--specialist <id>', 'give it to this one').conflicts(['workflow', 'team', 'plan']))
    .addOption(new Option('--workflow <id>', 'run this workflow on it').conflicts(['team', 'plan']))
    .option('--team', 'have a team plan, code, review and test it')
    .option('--plan <file>', 'have a team build this Markdown plan; - is standard input')
    .option('--test <command>', "a team's test command; by default it is found in the project")
    .option('--no-test', 'have a team run no tests')
    .option('--git-trail', "at Approve, also write a branch with a commit for each of a team's tasks and reviews")
    .option('--fresh', 'start over, though this plan has been run')
    .option('--local-only', 'use local models alone, and no web')
    .option('--max-turns <n>', 'model calls for the whole run', count)
    .option('--max-tokens <n>', 'tokens for the whole run', count)
    .option('--max-seconds <n>', 'working time for the whole run', count)
    .option(...cwd)
    .option(...detach)
    .action((words: string[], options: RunOptions) =>
      perform(async (connection) => (await import('./run.ts')).run(connection, words, options)),
    );
  command('attach', 'follow a run as `run` does, from its start')
    .argument(...runId)
    .action((id: string) => perform(async (connection) => (await import('./run.ts')).attach(connection, id)));
  command('retry', 'take up what failed or was cancelled in a run')
    .argument(...runId)
    .argument('[task]', 'this one alone, and those that waited for it')
    .option(...detach)
    .action((id: string, task: string | undefined, options: RunOptions) =>
      perform(async (connection) => (await import('./run.ts')).retry(connection, id, task, options)),
    );
  command('cancel', 'stop a run, and keep what it has finished')
    .argument(...runId)
    .action((id: string) => perform(async (connection) => (await import('./run.ts')).cancel(connection, id)));

  command('status', "say where the stack runs and what it does, or exit with 1; or show a run's tasks and steps")
    .argument('[run]', runId[1])
    .action((id: string | undefined) =>
      id === undefined
        ? perform(async (...stack) => (await import('./status.ts')).stackStatus(...stack), exitCodes.failed)
        : perform(async (connection) => (await import('./status.ts')).runStatus(connection, id)),
    );
  command('runs', 'list runs, newest first')
    .addOption(new Option('--kind <kind>', 'by default, all but chat').choices(runKindSchema.options))
    .option('--limit <n>', 'at most 200', count, 20)
    .action((options: ListOptions) =>
      perform(async (connection) => (await import('./history.ts')).runs(connection, options)),
    );
  command('logs', "print a run's log; with --json, as JSON Lines")
    .argument(...runId)
    .option('--types <types>', `some of ${logTypes.join(',')}`)
    .option('-f, --follow', 'go on until the run has ended')
    .action((id: string, options: LogOptions) =>
      perform(async (connection) => (await import('./history.ts')).logs(connection, id, options)),
    );
  command('search', 'search past chats and runs')
    .argument('<words...>')
    .option('--limit <n>', 'at most 100', count, 10)
    .action((words: string[], options: ListOptions) =>
      perform(async (connection) => (await import('./history.ts')).search(connection, words.join(' '), options)),
    );
  command('usage', "total each backend's calls, tokens and speed")
    .option('--days <n>', 'today and the days before it, in UTC', count, 30)
    .option('--daily', 'total each day by itself')
    .action((options: UsageOptions) =>
      perform(async (connection) => (await import('./usage.ts')).usage(connection, options)),
    );
  command('agents', 'list the backends, specialists and workflows, and what keeps any from working').action(() =>
    perform(async (connection) => (await import('./agents.ts')).agents(connection)),
  );
}
