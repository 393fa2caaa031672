import { Controller } from '@nestjs/common';
import { Handles, ServiceContext, SettingsFeed } from '@orchestrator/common';
import { type Input, type Output, store } from '@orchestrator/proto';
import { planEngine } from './releases.ts';

const releasesDeadlineMs = 30_000;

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
