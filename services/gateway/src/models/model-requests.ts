import { relative, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Bus, ServiceContext } from '@orchestrator/common';
import {
  type Action,
  type ActionOf,
  type Asked,
  type Caller,
  type Download,
  engines,
  type Input,
  type Instance,
  limits,
  ollamaServerId,
  type Operations,
  OrchestratorError,
  type Output,
  store,
} from '@orchestrator/proto';
import { Approvals } from '../approvals/approvals.ts';
import { jobIdOf } from '../approvals/model-actions.ts';
import type { Call } from '../operations/call.ts';
import { supportOf } from './choose-engine.ts';
import { isUp } from './model-rows.ts';
import { ownersAlone, StartPlanner, type StartWish } from './start-planner.ts';

const pollMs = 50;

type DownloadWish = Omit<Input<Operations['download_local_model']>, 'dry_run'>;

/** Downloads, deletes, starts and stops: each is made exact, and then done or put to the owner. */
@Injectable()
export class ModelRequests {
  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly approvals: Approvals,
    private readonly planner: StartPlanner,
  ) {}

  async ask(action: Action, caller: Caller): Promise<Asked & { id: string }> {
    const approval = await this.approvals.ask(action, caller);
    return { id: approval.id, ...this.approvals.asked(approval) };
  }

  async download(
    { dry_run: dryRun, ...wish }: Input<Operations['download_local_model']>,
    caller: Caller,
  ): Promise<Output<Operations['download_local_model']>> {
    const { action, ...described } = await this.planDownload(wish, caller);
    const totalBytes = action?.kind === 'download' ? action.bytes : 0;
    const unstarted = {
      ...described,
      id: '',
      totalBytes,
      bytes: 0,
      percent: 0,
      startedAt: Date.now(),
      updatedAt: Date.now(),
      status: 'queued' as const,
      approvalRequired: false,
    };
    if (!action) return { ...unstarted, status: 'done', percent: 100, message: 'It is in the store already.' };
    if (dryRun)
      return {
        ...unstarted,
        message: `Nothing was fetched. It would fetch ${action.kind === 'download' ? action.files.join(', ') : action.model}.`,
      };
    const { id, ...asked } = await this.ask(action, caller);
    if (asked.approvalRequired) return { ...unstarted, ...asked, message: 'Waiting for Approve' };
    const jobs = await this.bus.call(store.downloads, {});
    // An unfinished job for the same model goes on under its own id.
    const job =
      jobs.find((one) => one.id === jobIdOf(id, 0)) ?? jobs.find(({ modelId }) => modelId === described.modelId);
    return { ...unstarted, message: 'Queued', ...job, ...asked };
  }

  async planDownload(
    { model_id: modelId, format, dest }: DownloadWish,
    caller: Caller,
  ): Promise<Pick<Download, 'modelId' | 'hfRepo' | 'dest'> & { action?: ActionOf<'download' | 'pull'> | undefined }> {
    const [, model] = /^ollama:(.+)$/.exec(modelId) ?? [];
    if (model) {
      const { origin } = supportOf(await this.bus.call(engines.support, {}), 'ollama');
      if (!origin)
        throw new OrchestratorError(
          'conflict',
          'Ollama is not running, so it cannot pull.',
          'Start it first, with start_ollama.',
        );
      return { modelId, dest: '', action: { kind: 'pull', model, origin } };
    }
    const { modelsDir } = this.context.layout;
    const folder = dest ? resolve(modelsDir, dest) : undefined;
    if (folder && caller.role !== 'owner') await this.requireFreeFolder(folder);
    const planned = await this.bus.call(store.plan, { modelId, format, dest: folder });
    return {
      modelId: planned.action?.modelId ?? planned.model.id,
      hfRepo: planned.model.hfRepo,
      dest: planned.model.dest,
      action: planned.action,
    };
  }

  /** Its files must not pass for another model's, whose code the owner may trust, or for an engine in a hidden folder. */
  private async requireFreeFolder(folder: string): Promise<void> {
    const way = relative(this.context.layout.modelsDir, folder);
    if (/(^|[/\\])\.|^\w:/.test(way)) throw ownersAlone('download to a folder outside the model store');
    const { stored } = await this.bus.call(store.list, {});
    if (
      !way ||
      way.includes('--') ||
      stored.some(({ model }) => `${model.dest}${sep}`.toLowerCase().startsWith(`${folder}${sep}`.toLowerCase()))
    )
      throw ownersAlone("download into another model's folder");
  }

  async planDelete(modelId: string): Promise<ActionOf<'delete_model'>> {
    const { stored, catalog } = await this.bus.call(store.list, {});
    const repo = (catalog.find(({ model }) => model.id === modelId)?.model.hfRepo ?? modelId).toLowerCase();
    const models = stored.map(({ model }) => model);
    const exact = models.filter(({ id, dest }) => id === modelId || dest === modelId);
    const [model, ...others] =
      exact.length > 0
        ? exact
        : models.filter(({ hfRepo = '', quantization = '' }) =>
            [hfRepo, `${hfRepo}:${quantization}`].some((name) => name.toLowerCase() === repo),
          );
    if (!model)
      throw new OrchestratorError('not_found', `${modelId} is not in the store.`, 'Pick an id from list_local_models.');
    if (others.length > 0)
      throw new OrchestratorError(
        'invalid_input',
        `${modelId} stands for several models in the store.`,
        `Name one of: ${[model, ...others].map(({ id }) => id).join(', ')}.`,
      );
    return { kind: 'delete_model', modelId: model.id, dest: model.dest };
  }

  async delete(modelId: string, caller: Caller): Promise<Output<Operations['delete_local_model']>> {
    const action = await this.planDelete(modelId);
    const { approvalRequired, approvalId, note } = await this.ask(action, caller);
    return { approvalRequired, approvalId, note, ok: true, dest: action.dest, deleted: !approvalRequired };
  }

  async start(
    wish: StartWish,
    { caller, isGone }: Call,
    waitMs = wish.wait ? limits.waitMs : 0,
  ): Promise<Output<Operations['start_model']>> {
    const giveUpAt = Date.now() + Math.min(waitMs, limits.waitMs);
    const action = await this.planner.plan(wish, caller);
    const { approvalRequired, approvalId, note } = await this.ask(action, caller);
    for (;;) {
      const instance = (await this.bus.call(engines.instances, {})).find(
        ({ backend }) => backend === action.serving.backend,
      );
      const settled = !instance || !isUp(instance) || instance.phase === 'running';
      if (approvalRequired || settled || isGone() || Date.now() > giveUpAt) {
        return {
          ...(instance ?? { ...action.serving, phase: 'stopped', detail: 'Stopped', gpus: [], ramMiB: 0 }),
          approvalRequired,
          approvalId,
          note,
        };
      }
      await sleep(pollMs);
    }
  }

  /** Stopping the Ollama that we run stops its models too. */
  async planStop(wanted: (instance: Instance) => boolean, remove = false): Promise<ActionOf<'stop'>> {
    const all = await this.bus.call(engines.instances, {});
    const withServer = all.some((instance) => instance.backend === ollamaServerId && wanted(instance));
    const chosen = all.filter(
      (instance) => wanted(instance) || (withServer && !remove && instance.engine === 'ollama'),
    );
    return { kind: 'stop', backends: chosen.map(({ backend }) => backend), remove };
  }

  async stop(id: string, remove: boolean, caller: Caller): Promise<Asked> {
    const action = await this.planStop(({ backend }) => backend === id, remove);
    if (action.backends.length === 0)
      throw new OrchestratorError(
        'not_found',
        `${id} is not a model that the orchestrator runs.`,
        'Pick one from list_engines.',
      );
    const { approvalRequired, approvalId, note } = await this.ask(action, caller);
    return { approvalRequired, approvalId, note };
  }
}
