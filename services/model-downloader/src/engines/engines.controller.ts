import { Controller } from '@nestjs/common';
import { Handles, ServiceContext, SettingsFeed } from '@orchestrator/common';
import { type Input, type Output, store } from '@orchestrator/proto';
import { releasesDeadlineMs } from '../releases/releases.ts';
import { planEngine } from './plan-engine.ts';

@Controller()
export class EnginesController {
  constructor(
    readonly context: ServiceContext,
    private readonly settings: SettingsFeed<'model-downloader'>,
  ) {}

  @Handles(store.planEngine)
  async plan({ engine, vendor }: Input<typeof store.planEngine>): Promise<Output<typeof store.planEngine>> {
    const { releasesUrl } = await this.settings.current();
    const machine = { platform: process.platform, arch: process.arch, vendor };
    return planEngine(releasesUrl, engine, machine, AbortSignal.timeout(releasesDeadlineMs));
  }
}
