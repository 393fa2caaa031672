import { setTimeout as sleep } from 'node:timers/promises';
import {
  afterDownload,
  type App,
  appTitles,
  type Client,
  type Download,
  fileInWords,
  operations,
  progressInWords,
  toProblem,
  type Update,
} from '@orchestrator/proto';
import { Terminal } from '../../runs/terminal.ts';
import type { Setup } from '../../setup.ts';
import { agree } from '../agree.ts';
import { withStack } from '../with-stack.ts';
import { installUpdate } from './install.ts';

export interface UpdateOptions {
  check?: boolean;
  yes?: boolean;
}

const pollMs = 200;
const reportEveryMs = 3000;

export async function update(setup: Setup, which: App | 'both', { check, yes }: UpdateOptions): Promise<void> {
  const terminal = new Terminal(false);
  // One that was downloaded earlier. This process is then the old version, and would offer it again.
  const installed = !check && which !== 'late' && installUpdate(setup.layout);
  if (installed && which === 'orchestrator') return;
  const app = installed ? 'late' : which === 'both' ? undefined : which;

  const fetched = await withStack(setup, async (client) => {
    const updates = await client.call(operations.check_updates, { app });
    for (const each of updates) show(terminal, each);
    const offered = check ? [] : updates.flatMap(({ app, file }) => (file ? { app, file } : []));
    if (offered.length > 0)
      await agree(terminal, `Download ${offered.map(({ file }) => fileInWords(file)).join(' and ')}?`, yes);
    const done: { app: App; job: Download }[] = [];
    for (const { app, file } of offered) {
      try {
        const job = await follow(
          terminal,
          client,
          await client.call(operations.download_update, { app, sha256: file.sha256 }),
        );
        if (job.status === 'done') done.push({ app, job });
        else
          fail(
            terminal,
            job.error ?? `The download is ${job.status}.`,
            job.nextStep,
            'Running `update` again resumes it.',
          );
      } catch (cause) {
        const { error, nextStep } = toProblem(cause);
        fail(terminal, error, nextStep);
      }
    }
    return done;
  });
  for (const { app, job } of fetched.toReversed())
    if (app === 'late' || !installUpdate(setup.layout)) terminal.line(afterDownload(app, job));
}

function show(terminal: Terminal, { app, current, latest, notes, file, command, problem }: Update): void {
  const upToDate = !file && !command && !problem;
  const standing = upToDate ? 'up to date' : latest && `the latest is ${latest}`;
  terminal.line([`${appTitles[app]}: ${current ?? 'version unknown'}`, standing].filter(Boolean).join(', '));
  if (notes && !upToDate) terminal.line(`  ${notes.trim().replaceAll(/\r?\n/g, '\n  ')}`);
  if (command) terminal.line(`To update it, run:\n  ${command}`);
  if (problem) fail(terminal, problem.error, problem.nextStep);
}

async function follow(terminal: Terminal, client: Client, begun: Download): Promise<Download> {
  let job = begun;
  for (let waitedMs = pollMs; job.status === 'queued' || job.status === 'running'; waitedMs += pollMs) {
    if (waitedMs % reportEveryMs === 0) terminal.note(progressInWords(job), 'dim');
    await sleep(pollMs);
    job = (await client.call(operations.list_downloads, {})).find(({ id }) => id === begun.id) ?? {
      ...job,
      status: 'cancelled',
    };
  }
  return job;
}

function fail(terminal: Terminal, ...lines: (string | undefined)[]): void {
  terminal.note(lines.filter(Boolean).join('\n'), 'red');
  process.exitCode = 1;
}
