import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { type RunningService, type ServiceContext, startApplication } from '@orchestrator/common';
import { Access } from './access/access.ts';
import { advertise } from './advertise.ts';
import { EventHub } from './events/event-hub.ts';
import { EventsController } from './events/events.controller.ts';
import { GatewayOptions } from './gateway-options.ts';
import { HealthController } from './health.controller.ts';
import { ProblemFilter } from './http/problem.filter.ts';
import { createAdapter, equipServer } from './http/server.ts';
import { McpController } from './mcp/mcp.controller.ts';
import { Dispatcher } from './operations/dispatcher.ts';
import { RestController } from './rest/rest.controller.ts';
import { SettingsController } from './settings/settings.controller.ts';
import { Settings } from './settings/settings.ts';

export { GatewayOptions };

@Module({
  controllers: [EventsController, HealthController, McpController, RestController, SettingsController],
  providers: [Access, Dispatcher, EventHub, Settings, { provide: APP_FILTER, useClass: ProblemFilter }],
})
class GatewayModule {}

export function start(context: ServiceContext, gateway: GatewayOptions): Promise<RunningService> {
  const module: DynamicModule = { module: GatewayModule, providers: [{ provide: GatewayOptions, useValue: gateway }] };
  return startApplication(context, module, async ({ root, options, transport }) => {
    const adapter = createAdapter();
    const application = await NestFactory.create<NestFastifyApplication>(root, adapter, {
      ...options,
      bodyParser: false,
    });
    await equipServer(adapter.getInstance(), context, application.get(Access));
    application.connectMicroservice(transport);
    await application.startAllMicroservices();
    await application.listen(gateway.port, gateway.host);
    const withdraw = advertise(context, gateway.mcpUrl);
    return {
      close: async (): Promise<void> => {
        withdraw();
        await application.close();
      },
    };
  });
}
