import { Module } from '@nestjs/common';
import {
  Bus,
  type RunningService,
  ServiceContext,
  SettingsFeed,
  startService,
  ticketGateProvider,
  WorkQueue,
} from '@orchestrator/common';
import { databaseProvider } from '@orchestrator/common/database';
import { EnginesController } from './engines/engines.controller.ts';
import { PrismaClient } from './generated/client.ts';
import { JobStore } from './jobs/job.store.ts';
import { JobsController } from './jobs/jobs.controller.ts';
import { Runner } from './jobs/runner.ts';
import { ModelsController } from './models/models.controller.ts';
import { StoreController } from './store/store.controller.ts';
import { Store } from './store/store.ts';
import { UpdatesController } from './updates/updates.controller.ts';

@Module({
  controllers: [EnginesController, JobsController, ModelsController, StoreController, UpdatesController],
  providers: [
    databaseProvider((adapter) => new PrismaClient({ adapter, errorFormat: 'minimal' })),
    ticketGateProvider,
    { provide: SettingsFeed, inject: [Bus], useFactory: (bus: Bus) => new SettingsFeed(bus, 'model-downloader') },
    {
      provide: WorkQueue,
      inject: [Bus, ServiceContext],
      useFactory: (bus: Bus, { log }: ServiceContext) => new WorkQueue(bus, 'downloads', log),
    },
    JobStore,
    Runner,
    Store,
  ],
})
class ModelDownloaderModule {}

export function start(context: ServiceContext): Promise<RunningService> {
  return startService(context, ModelDownloaderModule);
}
