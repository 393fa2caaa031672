import { join } from 'node:path';
import { Module } from '@nestjs/common';
import { Bus, type RunningService, ServiceContext, SettingsFeed, startService, WorkQueue } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import { Backends } from './backends/backends.ts';
import { CatalogController } from './backends/catalog.controller.ts';
import { PrismaClient } from './generated/client.ts';
import { Executor } from './runs/executor.ts';
import { RunStore } from './runs/run.store.ts';
import { RunsController } from './runs/runs.controller.ts';
import { ThreadStore } from './threads/thread.store.ts';
import { ThreadsController } from './threads/threads.controller.ts';
import { ThreadsService } from './threads/threads.service.ts';

@Module({
  controllers: [CatalogController, RunsController, ThreadsController],
  providers: [
    {
      provide: Database,
      inject: [ServiceContext],
      useFactory: ({ dataDir, layout }: ServiceContext) =>
        Database.open(
          join(dataDir, 'router.db'),
          join(layout.distDir, 'migrations', 'router'),
          // Any other format takes a stack trace for every query.
          (adapter) => new PrismaClient({ adapter, errorFormat: 'minimal' }),
        ),
    },
    { provide: SettingsFeed, inject: [Bus], useFactory: (bus: Bus) => new SettingsFeed(bus, 'router') },
    {
      provide: WorkQueue,
      inject: [Bus, ServiceContext],
      useFactory: (bus: Bus, { log }: ServiceContext) => new WorkQueue(bus, 'runs', log),
    },
    Backends,
    Executor,
    RunStore,
    ThreadStore,
    ThreadsService,
  ],
})
class RouterModule {}

export function start(context: ServiceContext): Promise<RunningService> {
  return startService(context, RouterModule);
}
