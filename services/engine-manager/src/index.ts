import { type DynamicModule, Module, type Provider } from '@nestjs/common';
import {
  Bus,
  type RunningService,
  type ServiceContext,
  SettingsFeed,
  startService,
  ticketGateProvider,
} from '@orchestrator/common';
import { databaseProvider } from '@orchestrator/common/database';
import { ClaudeController } from './claude/claude.controller.ts';
import { CommandsController } from './commands/commands.controller.ts';
import { ServerProcesses } from './drivers/server-processes.ts';
import { EnginesController } from './engines/engines.controller.ts';
import { PrismaClient } from './generated/client.ts';
import { HostController } from './host/host.controller.ts';
import { Spawner } from './host/spawner.ts';
import { Compiles } from './lifecycle/compiles.ts';
import { EngineStore } from './lifecycle/engine.store.ts';
import { Engines } from './lifecycle/engines.ts';
import { LifecycleController } from './lifecycle/lifecycle.controller.ts';
import { Loader } from './lifecycle/loader.ts';
import { Memory } from './lifecycle/memory.ts';
import { Survey } from './lifecycle/survey.ts';
import { Watch } from './lifecycle/watch.ts';
import { ContainerRunner } from './runners/container-runner.ts';
import { HostRunner } from './runners/host-runner.ts';
import { ToolServersController } from './tool-servers/tool-servers.controller.ts';

const settings: Provider = {
  provide: SettingsFeed,
  inject: [Bus],
  useFactory: (bus: Bus) => new SettingsFeed(bus, 'engine-manager'),
};

/** What starts programs on the host, which a container cannot. */
@Module({
  controllers: [ClaudeController, HostController, ToolServersController],
  providers: [settings, Spawner],
  exports: [Spawner],
})
class HostModule {}

@Module({
  controllers: [CommandsController, EnginesController, LifecycleController],
  providers: [
    databaseProvider((adapter) => new PrismaClient({ adapter, errorFormat: 'minimal' })),
    ...[settings, ticketGateProvider],
    ...[Compiles, ContainerRunner, Engines, EngineStore, HostRunner, Loader, Memory, ServerProcesses, Survey, Watch],
  ],
})
class EngineManagerModule {}

export function start(context: ServiceContext): Promise<RunningService> {
  const module: DynamicModule = {
    module: EngineManagerModule,
    imports: context.layout.mountedRoot ? [] : [HostModule],
  };
  return startService(context, module);
}

/** The spawner alone, beside an engine-manager that runs in a container. */
export function startHost(context: ServiceContext): Promise<RunningService> {
  return startService(context, HostModule, { answersHealth: false });
}
