import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { readSettingsFile, ServiceContext, SettingsFeed, writePrivateFile } from '@orchestrator/common';
import {
  type Compile,
  isMapping,
  OrchestratorError,
  parseJson,
  type ProcessState,
  toProblem,
} from '@orchestrator/proto';
import { lateInferVariables } from '../drivers/recipes.ts';
import { HostRunner } from '../runners/host-runner.ts';
import { Memory } from './memory.ts';

const processId = 'late-infer-compile';
const pollMs = 250;

/** Has late-infer download and compile a model, one at a time. */
@Injectable()
export class Compiles implements OnApplicationBootstrap {
  readonly latest = new Map<string, Compile>();

  /** Names the compile in progress, so that it is followed again after a crash. */
  private readonly note: string;

  constructor(
    { dataDir }: ServiceContext,
    private readonly memory: Memory,
    private readonly onHost: HostRunner,
    private readonly settings: SettingsFeed<'engine-manager'>,
  ) {
    this.note = join(dataDir, 'compile.json');
  }

  onApplicationBootstrap(): void {
    const noted = readSettingsFile(this.note);
    const { model, vendor } = noted ? (JSON.parse(noted) as Pick<Compile, 'model' | 'vendor'>) : {};
    if (model) void this.follow(model, vendor);
  }

  async stop(): Promise<void> {
    if (this.running()) await this.onHost.stop(processId).catch(() => undefined);
  }

  async start(model: string): Promise<void> {
    const other = this.running()?.model;
    if (other === model) return;
    if (other)
      throw new OrchestratorError(
        'conflict',
        `late-infer is still busy with ${other}.`,
        'Wait for that, or stop late-infer.',
      );
    const [card] = (await this.memory.hardware()).gpus;
    const { hfToken } = await this.settings.current();
    const env = { ...lateInferVariables(card), ...(hfToken && { HF_TOKEN: hfToken }) };
    writePrivateFile(this.note, JSON.stringify({ model, vendor: card?.vendor }));
    await this.onHost.launch(processId, {
      engine: 'lateinfer',
      args: ['--compile-only', '--model', model],
      env,
      cards: card ? [{ ...card, ordinal: 0 }] : [],
    });

    void this.follow(model, card?.vendor);
  }

  private running(): Compile | undefined {
    return this.latest.values().find(({ downloading }) => downloading);
  }

  private async follow(model: string, vendor: string | undefined): Promise<void> {
    let state: ProcessState = { alive: true, log: '' };
    this.latest.set(model, compileOf(model, vendor, state));
    do {
      await sleep(pollMs);
      state = await this.onHost
        .inspect(processId, true)
        .catch((error: unknown) => ({ alive: false, log: `Error: ${toProblem(error).error}` }));
      if (!state.alive) await this.onHost.stop(processId).catch(() => undefined);
      this.latest.set(model, compileOf(model, vendor, state));
    } while (state.alive);
    rmSync(this.note, { force: true });
  }
}

/** Its progress is in lines of `key=value`, and its result is its last line of JSON. */
function compileOf(model: string, vendor: string | undefined, { alive, log }: ProcessState): Compile {
  const basics = { kind: 'lateinfer', model, vendor, downloading: alive, gpuReady: false } as const;
  const lines = log.split('\n');
  if (alive) {
    const progress = lines.findLast((line) => line.startsWith('late-infer: progress')) ?? '';
    const figure = (key: string): number | undefined =>
      Number(new RegExp(` ${key}=([\\d.]+)`).exec(progress)?.[1]) || undefined;
    const phase = progress.includes('=compiling') ? 'compiling' : progress ? 'downloading' : 'probing';
    const message = { probing: 'Starting', downloading: 'Downloading', compiling: 'Compiling' }[phase];
    return {
      ...basics,
      phase,
      message,
      bytes: figure('bytes'),
      totalBytes: figure('total'),
      percent: figure('percent'),
      etaSec: figure('eta_sec'),
    };
  }
  const result = parseJson(lines.findLast((line) => line.startsWith('{')) ?? '');
  const { ok, ir } = isMapping(result) ? result : {};
  const hasIr = typeof ir === 'string' && ir !== '';
  if (ok === true && (hasIr || vendor !== 'intel'))
    return {
      ...basics,
      phase: 'ready',
      message: 'Ready',
      percent: 100,
      gpuReady: vendor !== undefined,
      ir: hasIr ? ir : undefined,
    };
  const error =
    ok === true
      ? 'No OpenVINO IR was made, and an Intel GPU needs one.'
      : (lines.find((line) => line.startsWith('Error:'))?.slice(7, 500) ?? 'It was stopped.');
  return { ...basics, phase: 'error', message: 'Failed', error };
}
