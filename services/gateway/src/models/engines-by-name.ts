import { Injectable } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import {
  type Asked,
  type Caller,
  type EngineKind,
  engines,
  type Input,
  type Instance,
  limits,
  ollamaServerId,
  type Operations,
  OrchestratorError,
  type Output,
  type Spawn,
  type VllmStatus,
} from '@orchestrator/proto';
import type { Call } from '../operations/call.ts';
import { requireUsable, supportOf } from './choose-engine.ts';
import { ModelRequests } from './model-requests.ts';
import { isUp, vllmStatusOf } from './model-rows.ts';
import type { StartWish } from './start-planner.ts';

const done: Asked = { approvalRequired: false };
const onlyAsked = ({ approvalRequired, approvalId, note }: Asked): Asked => ({ approvalRequired, approvalId, note });

/** The tools that name one engine, in terms of the general ones. */
@Injectable()
export class EnginesByName {
  constructor(
    private readonly bus: Bus,
    private readonly requests: ModelRequests,
  ) {}

  async vllmStatus(backend?: string): Promise<VllmStatus> {
    const [instances, support] = await Promise.all([
      this.bus.call(engines.instances, {}),
      this.bus.call(engines.support, {}),
    ]);
    return vllmStatusOf(instances, supportOf(support, 'vllm'), backend);
  }

  async startVllm(
    { timeout_ms: waitMs = limits.waitMs, use_all_gpus = true, ...wish }: Input<Operations['start_vllm']>,
    call: Call,
  ): Promise<Output<Operations['start_vllm']>> {
    const started = await this.requests.start({ ...wish, use_all_gpus, engine: 'vllm' }, call, waitMs);
    requireNoFailure(started);
    return { ...(await this.vllmStatus(started.backend)), ...onlyAsked(started) };
  }

  async stopVllm(
    { model_id: id, backend_id: backendId, all }: Input<Operations['stop_vllm']>,
    remove: boolean,
    caller: Caller,
  ): Promise<Output<Operations['stop_vllm']>> {
    const names = ({ model, weights = '' }: Instance): string[] =>
      [model, model.replace(/.*\//, ''), weights].map((name) => name.toLowerCase());
    const isNamed = (instance: Instance): boolean =>
      backendId
        ? instance.backend === backendId
        : id
          ? names(instance).includes(id.toLowerCase())
          : remove || isUp(instance);
    const action = await this.requests.planStop(
      (instance) => instance.engine === 'vllm' && (all || isNamed(instance)),
      remove,
    );
    const { backends } = action;
    if (backends.length === 0 && (backendId ?? id))
      throw new OrchestratorError(
        'not_found',
        `${backendId ?? id ?? ''} is not a model on vLLM.`,
        'Pick one from vllm_status.',
      );
    if (backends.length > 1 && !all)
      throw new OrchestratorError(
        'invalid_input',
        'There are several vLLM models.',
        `Give a backend_id: ${backends.join(', ')}.`,
      );
    const asked = backends.length > 0 ? await this.requests.ask(action, caller) : done;
    return { ...(await this.vllmStatus()), ...onlyAsked(asked) };
  }

  async start(wish: StartWish, call: Call): Promise<Spawn> {
    const started = await this.requests.start({ ...wish, wait: true }, call);
    requireNoFailure(started);
    const { engine: kind, phase, detail, pid, baseUrl, model, backend: backendId } = started;
    const ready = phase === 'running';
    return {
      kind,
      pid,
      baseUrl,
      model,
      backendId,
      ready,
      running: isUp(started),
      host: '127.0.0.1',
      reason: ready ? undefined : detail,
      ...onlyAsked(started),
    };
  }

  async startOllama({ runtime }: Input<Operations['start_ollama']>, call: Call): Promise<Spawn> {
    const { origin, runtime: ours, note } = supportOf(await this.bus.call(engines.support, {}), 'ollama');
    if (!origin || ours) return this.start({ model_id: ollamaServerId, runtime }, call);
    return {
      kind: 'ollama',
      running: true,
      ready: true,
      host: '127.0.0.1',
      baseUrl: `${origin}/v1`,
      reason: note,
      ...done,
    };
  }

  async stop(kind: EngineKind, caller: Caller): Promise<Spawn> {
    const action = await this.requests.planStop((instance) => instance.engine === kind && isUp(instance));
    const compile =
      kind === 'lateinfer' && (await this.bus.call(engines.compiles, {})).some(({ downloading }) => downloading);
    const asked =
      action.backends.length > 0 || compile ? await this.requests.ask({ ...action, compile }, caller) : done;
    const { origin } = supportOf(await this.bus.call(engines.support, {}), kind);
    const running = asked.approvalRequired || origin !== undefined;
    const reason = asked.approvalRequired
      ? undefined
      : origin
        ? 'Your own server is left running.'
        : action.backends.length > 0
          ? 'Stopped.'
          : 'The orchestrator was not running one.';
    return { kind, running, ready: running, host: '127.0.0.1', reason, ...onlyAsked(asked) };
  }

  async compile(model: string, caller: Caller): Promise<Output<Operations['pull_late_infer']>> {
    requireUsable(await this.bus.call(engines.support, {}), 'lateinfer');
    const asked = onlyAsked(await this.requests.ask({ kind: 'compile', model }, caller));
    const begun = asked.approvalRequired
      ? undefined
      : (await this.bus.call(engines.compiles, {})).find((compile) => compile.model === model);
    return {
      kind: 'lateinfer',
      model,
      downloading: false,
      phase: 'probing',
      message: 'Waiting for Approve',
      gpuReady: false,
      ...begun,
      ...asked,
    };
  }

  async deleteCompiled(model: string, caller: Caller): Promise<Output<Operations['delete_late_infer']>> {
    const asked = onlyAsked(await this.requests.ask({ kind: 'delete_compiled', model }, caller));
    const { models } = supportOf(await this.bus.call(engines.support, {}), 'lateinfer');
    return {
      ok: true,
      model,
      deleted: !asked.approvalRequired,
      compiledModels: models.map(({ name }) => name),
      compiledRows: models,
      ...asked,
    };
  }
}

function requireNoFailure({ error, nextStep = '', approvalRequired }: Instance & Asked): void {
  if (error && !approvalRequired) throw new OrchestratorError('backend_failed', error, nextStep);
}
