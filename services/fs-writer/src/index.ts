import { Module } from '@nestjs/common';
import {
  Bus,
  type RunningService,
  ServiceContext,
  SettingsFeed,
  startService,
  ticketGateProvider,
} from '@orchestrator/common';
import { databaseProvider } from '@orchestrator/common/database';
import { CapturesController } from './captures/captures.controller.ts';
import { ChangesController } from './changes/changes.controller.ts';
import { Drafts } from './changes/drafts.ts';
import { PrismaClient } from './generated/client.ts';
import { GrantsController } from './grants/grants.controller.ts';
import { Grants } from './grants/grants.ts';
import { OffLimits } from './paths/off-limits.ts';
import { PlansController } from './plans/plans.controller.ts';
import { ScratchController } from './scratch/scratch.controller.ts';
import { Finder } from './search/finder.ts';
import { Trails } from './trail/trails.ts';
import { Writer } from './writes/writer.ts';
import { WritesController } from './writes/writes.controller.ts';

@Module({
  controllers: [
    CapturesController,
    ChangesController,
    GrantsController,
    PlansController,
    ScratchController,
    WritesController,
  ],
  providers: [
    databaseProvider((adapter) => new PrismaClient({ adapter, errorFormat: 'minimal' })),
    ticketGateProvider,
    { provide: SettingsFeed, inject: [Bus], useFactory: (bus: Bus) => new SettingsFeed(bus, 'fs-writer') },
    { provide: OffLimits, inject: [ServiceContext], useFactory: ({ layout }: ServiceContext) => new OffLimits(layout) },
    Drafts,
    Finder,
    Grants,
    Trails,
    Writer,
  ],
})
class FsWriterModule {}

export function start(context: ServiceContext): Promise<RunningService> {
  return startService(context, FsWriterModule);
}
