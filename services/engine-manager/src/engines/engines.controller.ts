import { Controller } from '@nestjs/common';
import { Handles, ServiceContext, SettingsFeed } from '@orchestrator/common';
import { type Caller, type EngineStatus, type Input, type Operations, operations } from '@orchestrator/proto';
import { Engines } from '../lifecycle/engines.ts';
import { engineOrigin } from './engine-origin.ts';
import { probeEngine } from './probe-engine.ts';

@Controller()
export class EnginesController {
  constructor(
    readonly context: ServiceContext,
    private readonly engines: Engines,
    private readonly settings: SettingsFeed<'engine-manager'>,
  ) {}

  @Handles(operations.ollama_status)
  ollama({ base_url }: Input<Operations['ollama_status']>, caller: Caller): Promise<EngineStatus> {
    return this.status('ollama', base_url, caller);
  }

  @Handles(operations.llamacpp_status)
  llamacpp({ base_url }: Input<Operations['llamacpp_status']>, caller: Caller): Promise<EngineStatus> {
    return this.status('llamacpp', base_url, caller);
  }

  @Handles(operations.late_infer_status)
  lateInfer({ base_url }: Input<Operations['late_infer_status']>, caller: Caller): Promise<EngineStatus> {
    return this.status('lateinfer', base_url, caller);
  }

  private async status(
    kind: EngineStatus['kind'],
    requested: string | undefined,
    caller: Caller,
  ): Promise<EngineStatus> {
    const ours = [...this.engines.all.values()].filter(
      ({ serving, state }) => serving.engine === kind && state.phase === 'running',
    );
    const known = [...ours.map(({ origin }) => origin), ...(await this.settings.current())[kind]];
    return probeEngine(kind, engineOrigin(known, requested, caller));
  }
}
