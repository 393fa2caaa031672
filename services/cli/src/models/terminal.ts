import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Client,
  type EngineKind,
  engineTitles,
  fitInWords,
  type ModelRow,
  operations,
  OrchestratorError,
  parseInput,
  progressInWords,
  revealed,
  type Runtime,
  sizeInWords,
  type WeightsFormat,
} from '@orchestrator/proto';
import { ownerClient } from '../call.ts';
import { section } from '../output/columns.ts';
import type { Setup } from '../setup.ts';

export interface StartOptions {
  engine?: EngineKind;
  context?: string;
  runtime?: Runtime;
  image?: string;
  trustRemoteCode?: boolean;
}

const pollMs = 250;
/** How often progress is printed where a line cannot be redrawn. */
const quietMs = 5000;

function table(title: string, rows: string[][]): void {
  if (rows.length > 0) console.log(revealed(section(title, rows)));
}

function cellsOf(row: ModelRow): string[] {
  return [row.id, fitInWords(row), [row.gated && 'gated', row.newest && 'newest'].filter(Boolean).join(', ')];
}

/** The `models` commands. */
export class ModelsTerminal {
  private readonly client: Client;
  private printedAt = 0;

  constructor({ layout }: Setup) {
    this.client = ownerClient(layout);
  }

  async list(): Promise<void> {
    const [{ hardware, instances, engines }, { models, jobs }] = await Promise.all([
      this.client.call(operations.list_engines, {}),
      this.client.call(operations.list_local_models, {}),
    ]);
    const pools = [...hardware.gpus, { name: 'RAM', freeMiB: hardware.ramFreeMiB, vramMiB: hardware.ramMiB }];
    table(
      'Memory',
      pools.map(({ name, freeMiB, vramMiB }) => [name, `${sizeInWords(freeMiB)} free of ${sizeInWords(vramMiB)}`]),
    );
    table(
      'Engines',
      engines.map(({ engine, note }) => [engineTitles[engine], note]),
    );
    table(
      'Added',
      instances.map(({ backend, detail, error }) => [backend, error ?? detail]),
    );
    table('In the store', models.filter(({ downloaded }) => downloaded).map(cellsOf));
    table(
      'Kept by engines',
      engines.flatMap((support) => support.models).map(({ id, weightsMiB }) => [id, sizeInWords(weightsMiB)]),
    );
    table(
      'Downloads',
      jobs
        .filter(({ status }) => status !== 'done' && status !== 'cancelled')
        .map((job) => [job.id.slice(0, 8), job.modelId, job.error ?? progressInWords(job)]),
    );
  }

  async search(q: string, wanted: EngineKind | undefined): Promise<void> {
    const { recommendations } = await this.client.call(operations.recommend_local_models, { engine: wanted });
    const engine = wanted ?? recommendations[0]?.engine ?? 'llamacpp';
    const { models, hint } = q
      ? await this.client.call(operations.list_hub_models, { q, engine })
      : { models: recommendations, hint: '' };
    table(`For ${engineTitles[engine]}`, models.map(cellsOf));
    console.log(models.length > 0 ? hint : `Nothing matches. ${hint}`);
  }

  async download(model_id: string, format: WeightsFormat | undefined): Promise<void> {
    const begun = await this.client.call(operations.download_local_model, { model_id, format });
    let job: Omit<typeof begun, 'approvalRequired'> = begun;
    while (job.status === 'queued' || job.status === 'running') {
      await this.progress(progressInWords(job));
      job = (await this.client.call(operations.list_downloads, {})).find(({ id }) => id === begun.id) ?? {
        ...job,
        status: 'cancelled',
      };
    }
    this.end(
      job.status === 'done' ? `Downloaded ${job.dest || job.modelId}` : undefined,
      job.error ?? `The download is ${job.status}.`,
      job.nextStep,
    );
  }

  async control(start: string, verb: 'pause' | 'resume' | 'cancel'): Promise<void> {
    const job = (await this.client.call(operations.list_downloads, {})).find(
      ({ id, modelId }) => id.startsWith(start) || modelId === start,
    );
    const { modelId, status } = await this.client.call(operations.control_download, { id: job?.id ?? start, verb });
    console.log(revealed(`${modelId} is ${status}.`));
  }

  async start(model_id: string, { engine, context, runtime, image, trustRemoteCode }: StartOptions): Promise<void> {
    const context_tokens =
      context === undefined
        ? undefined
        : parseInput({ ...operations.fit_model, name: 'start' }, { model_id, context_tokens: context }).context_tokens;
    const begun = await this.client.call(operations.start_model, {
      model_id,
      engine,
      runtime,
      image,
      context_tokens,
      trust_remote_code: trustRemoteCode,
    });
    let instance: Omit<typeof begun, 'approvalRequired'> | undefined = begun;
    while (instance && !['running', 'error', 'stopped'].includes(instance.phase)) {
      await this.progress(instance.detail);
      instance = (await this.client.call(operations.list_engines, {})).instances.find(
        ({ backend }) => backend === begun.backend,
      );
    }
    this.end(
      instance?.phase === 'running' ? `${begun.backend}: ${instance.detail}` : undefined,
      instance?.error ?? 'It was stopped.',
      instance?.nextStep,
    );
  }

  async stop(backend_id: string, remove: boolean): Promise<void> {
    await this.client.call(remove ? operations.remove_model : operations.stop_model, { backend_id });
    console.log(remove ? 'Removed. Its weights stay.' : 'Stopped.');
  }

  async logs(backend_id: string): Promise<void> {
    console.log(revealed((await this.client.call(operations.engine_logs, { backend_id })).log) || 'There is no log.');
  }

  async delete(model_id: string): Promise<void> {
    console.log(
      revealed(`Deleted ${(await this.client.call(operations.delete_local_model, { model_id, confirm: true })).dest}`),
    );
  }

  async token(): Promise<void> {
    if (process.stdin.isTTY) console.log('Paste the token, then press Enter and Ctrl-D.');
    const { hfTokenSet } = await this.client.call(operations.set_hf_token, { token: await text(process.stdin) });
    console.log(hfTokenSet ? 'A token is set.' : 'No token is set.');
  }

  private async progress(line: string): Promise<void> {
    if (process.stderr.isTTY) process.stderr.write(`\r\u001B[2K${revealed(line).slice(0, process.stderr.columns - 1)}`);
    else if (Date.now() - this.printedAt > quietMs) {
      console.error(revealed(line));
      this.printedAt = Date.now();
    }
    await sleep(pollMs);
  }

  private end(success: string | undefined, error: string, nextStep = '`models` shows the state.'): void {
    if (process.stderr.isTTY) process.stderr.write('\r\u001B[2K');
    if (success === undefined) throw new OrchestratorError('conflict', revealed(error), nextStep);
    console.log(revealed(success));
  }
}
