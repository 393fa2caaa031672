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
import { Backends } from './backends/backends.ts';
import { CatalogController } from './backends/catalog.controller.ts';
import { CallsController } from './calls/calls.controller.ts';
import { ModelCalls } from './calls/model-calls.ts';
import { Slots } from './calls/slots.ts';
import { UsageLedger } from './calls/usage-ledger.ts';
import { CompletionsController } from './completions/completions.controller.ts';
import { PrismaClient } from './generated/client.ts';
import { ImportsController } from './imports/imports.controller.ts';
import { OrdersController } from './orders/orders.controller.ts';
import { Orders } from './orders/orders.ts';
import { ControlAnswers } from './routing/control-answers.ts';
import { Router } from './routing/router.ts';
import { Executor } from './runs/executor.ts';
import { RecordsController } from './records/records.controller.ts';
import { RunRecords } from './records/run-records.ts';
import { RunStore } from './runs/run.store.ts';
import { RunsController } from './runs/runs.controller.ts';
import { Embedder } from './search/embedder.ts';
import { Passages } from './search/passages.ts';
import { Search } from './search/search.ts';
import { ThreadStore } from './threads/thread.store.ts';
import { ThreadsController } from './threads/threads.controller.ts';
import { ThreadsService } from './threads/threads.service.ts';
import { ToolChecksController } from './tools/tool-checks.controller.ts';
import { ToolServers } from './tools/tool-servers.ts';
import { Toolboxes } from './tools/toolboxes.ts';

@Module({
  controllers: [
    CallsController,
    CatalogController,
    CompletionsController,
    ImportsController,
    OrdersController,
    RecordsController,
    RunsController,
    ThreadsController,
    ToolChecksController,
  ],
  providers: [
    databaseProvider((adapter) => new PrismaClient({ adapter, errorFormat: 'minimal' })),
    { provide: SettingsFeed, inject: [Bus], useFactory: (bus: Bus) => new SettingsFeed(bus, 'router') },
    {
      provide: WorkQueue,
      inject: [Bus, ServiceContext],
      useFactory: (bus: Bus, { log }: ServiceContext) => new WorkQueue(bus, 'runs', log),
    },
    ticketGateProvider,
    Backends,
    ControlAnswers,
    Executor,
    ModelCalls,
    Router,
    Slots,
    UsageLedger,
    RunStore,
    ThreadStore,
    ThreadsService,
    Embedder,
    Orders,
    Passages,
    RunRecords,
    Search,
    Toolboxes,
    ToolServers,
  ],
})
class RouterModule {}

export function start(context: ServiceContext): Promise<RunningService> {
  return startService(context, RouterModule);
}
