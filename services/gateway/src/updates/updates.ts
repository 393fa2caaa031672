import { Injectable } from '@nestjs/common';
import { Bus, reportProblem, ServiceContext } from '@orchestrator/common';
import {
  type ActionOf,
  type App,
  appSchema,
  appTitles,
  type Caller,
  type Download,
  type Input,
  type Operations,
  OrchestratorError,
  store,
  type Update,
  updateFileSchema,
  updateJobName,
} from '@orchestrator/proto';
import gt from 'semver/functions/gt.js';
import valid from 'semver/functions/valid.js';
import { Approvals } from '../approvals/approvals.ts';
import { GatewayOptions } from '../gateway-options.ts';
import { readVariables } from '../settings/settings-files.ts';
import { installedVersion, repositoryOf, repositoryVariables, updateCommand } from './installed.ts';

interface Offer extends Omit<Update, 'file'> {
  action?: ActionOf<'fetch_update'> | undefined;
}

/** `check_updates` and `download_update`. Nothing else asks for a release of either app. */
@Injectable()
export class Updates {
  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly approvals: Approvals,
    private readonly options: GatewayOptions,
  ) {}

  async check(only: App | undefined): Promise<Update[]> {
    const offers = await Promise.all((only ? [only] : appSchema.options).map((app) => this.offer(app)));
    return offers.map(({ action, ...update }) => ({ ...update, file: action && updateFileSchema.parse(action) }));
  }

  async download({ app, sha256 }: Input<Operations['download_update']>, caller: Caller): Promise<Download> {
    const { action, command, problem } = await this.offer(app);
    if (problem) throw OrchestratorError.from(problem);
    if (command)
      throw new OrchestratorError('conflict', 'This copy is not updated by a download.', `Run \`${command}\`.`);
    if (!action) throw new OrchestratorError('conflict', `${appTitles[app]} is up to date.`, 'Check again later.');
    if (action.sha256 !== sha256)
      throw new OrchestratorError(
        'conflict',
        `The latest file, ${action.name}, is not the one that was agreed to.`,
        'Check for updates again.',
      );
    await this.approvals.ask(action, caller);
    const job = (await this.bus.call(store.downloads, {})).find(({ modelId }) => modelId === updateJobName(app));
    if (job) return job;
    throw new OrchestratorError('internal', 'The download was not queued.', 'Try again.');
  }

  /** One app's trouble must not hide the other's update, so it is part of the answer. */
  private async offer(app: App): Promise<Offer> {
    const { layout, log } = this.context;
    const known: Offer = { app };
    try {
      const variables = readVariables(layout, this.options.environment);
      const current = (known.current = installedVersion(app, variables, layout));
      const repository = repositoryOf(app, variables, layout);
      const release = await this.bus.call(store.planUpdate, { app, repository });
      const { tag, version: latest, notes, action, problem } = release;
      if (!valid(latest))
        throw new OrchestratorError('not_found', `The latest release of ${repository}, ${tag}, is no version.`, '');
      if (current && !gt(latest, current)) return { ...known, latest, notes };
      const command = app === 'orchestrator' ? updateCommand(layout, repository, release) : undefined;
      return { ...known, latest, notes, ...(command ? { command } : { action, problem }) };
    } catch (error) {
      const problem = reportProblem(log, error);
      const nextStep = `Check that ${repositoryVariables[app]} names a public repository with releases tagged like v1.2.3.`;
      return { ...known, problem: problem.code === 'not_found' ? { ...problem, nextStep } : problem };
    }
  }
}
