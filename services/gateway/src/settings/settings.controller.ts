import { Controller } from '@nestjs/common';
import { Handles, ServiceContext } from '@orchestrator/common';
import { settingsOf, type Shares } from '@orchestrator/proto';
import { Settings } from './settings.ts';

/** The bus lets each service ask on its own subject only. */
@Controller()
export class SettingsController {
  constructor(
    readonly context: ServiceContext,
    private readonly settings: Settings,
  ) {}

  @Handles(settingsOf('router'))
  router(): Shares['router'] {
    return this.settings.shares.router;
  }

  @Handles(settingsOf('engine-manager'))
  engineManager(): Shares['engine-manager'] {
    return this.settings.shares['engine-manager'];
  }

  @Handles(settingsOf('model-downloader'))
  modelDownloader(): Shares['model-downloader'] {
    return this.settings.shares['model-downloader'];
  }

  @Handles(settingsOf('fs-writer'))
  fsWriter(): Shares['fs-writer'] {
    return this.settings.shares['fs-writer'];
  }
}
