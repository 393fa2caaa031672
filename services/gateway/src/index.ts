import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { type RunningService, ServiceContext, startApplication, TicketSigner } from '@orchestrator/common';
import { databaseProvider } from '@orchestrator/common/database';
import { AccessRequests } from './access/access-requests.ts';
import { Access } from './access/access.ts';
import { Admission } from './access/admission.ts';
import { ClientKeys } from './access/client-keys.ts';
import { Guests } from './access/guests.ts';
import { OwnerToken } from './access/owner-token.ts';
import { advertise } from './advertise.ts';
import { Allowances } from './approvals/allowances.ts';
import { ApprovalStore } from './approvals/approval.store.ts';
import { Approvals } from './approvals/approvals.ts';
import { AuditLog } from './approvals/audit-log.ts';
import { FolderRequests } from './approvals/folder-requests.ts';
import { FollowThrough } from './approvals/follow-through.ts';
import { ModelActions } from './approvals/model-actions.ts';
import { RequestsController } from './approvals/requests.controller.ts';
import { BackendEdits } from './backends/backend-edits.ts';
import { BackendKeys } from './backends/backend-keys.ts';
import { BackendListing } from './backends/backend-listing.ts';
import { NewBackends } from './backends/new-backends.ts';
import { EventHub } from './events/event-hub.ts';
import { EventsController } from './events/events.controller.ts';
import { type Doors, GatewayOptions } from './gateway-options.ts';
import { PrismaClient } from './generated/client.ts';
import { HealthController } from './http/health.controller.ts';
import { LanDoor } from './http/lan-door.ts';
import { ProblemFilter } from './http/problem.filter.ts';
import { createAdapter, equipServer, serveGui } from './http/server.ts';
import { Captures } from './late/captures.ts';
import { LateController } from './late/late.controller.ts';
import { Logos } from './late/logos.ts';
import { Directories } from './logins/directories.ts';
import { LoginController } from './logins/login.controller.ts';
import { Sessions } from './logins/sessions.ts';
import { McpController } from './mcp/mcp.controller.ts';
import { EnginesByName } from './models/engines-by-name.ts';
import { ModelListings } from './models/model-listings.ts';
import { ModelRequests } from './models/model-requests.ts';
import { ModelsController } from './models/models.controller.ts';
import { StartPlanner } from './models/start-planner.ts';
import { OpenAiController } from './openai/openai.controller.ts';
import { Dispatcher } from './operations/dispatcher.ts';
import { Threads } from './operations/threads.ts';
import { RestController } from './rest/rest.controller.ts';
import { PlanWatch } from './runs/plan-watch.ts';
import { RunLogController } from './runs/run-log.controller.ts';
import { Runs } from './runs/runs.ts';
import { ConfigFileEdits } from './settings/config-file.ts';
import { DefinitionEdits } from './settings/definitions.ts';
import { SettingsController } from './settings/settings.controller.ts';
import { Settings } from './settings/settings.ts';
import { Updates } from './updates/updates.ts';

export { type Doors, GatewayOptions };

@Module({
  controllers: [
    EventsController,
    HealthController,
    LateController,
    LoginController,
    McpController,
    ModelsController,
    RequestsController,
    RestController,
    RunLogController,
    SettingsController,
  ],
  providers: [
    Access,
    ...[AccessRequests, Admission, Directories, Guests, LanDoor, OwnerToken, Sessions],
    Allowances,
    Approvals,
    ApprovalStore,
    AuditLog,
    ...[BackendEdits, BackendKeys, BackendListing, NewBackends],
    Captures,
    ClientKeys,
    ConfigFileEdits,
    DefinitionEdits,
    Dispatcher,
    EventHub,
    FolderRequests,
    FollowThrough,
    Logos,
    EnginesByName,
    ModelActions,
    ModelListings,
    ModelRequests,
    PlanWatch,
    Runs,
    StartPlanner,
    Settings,
    Threads,
    Updates,
    {
      provide: TicketSigner,
      inject: [ServiceContext],
      useFactory: ({ layout }: ServiceContext) => new TicketSigner(layout),
    },
    databaseProvider((adapter) => new PrismaClient({ adapter, errorFormat: 'minimal' })),
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
class GatewayModule {}

export function start(context: ServiceContext, gateway: GatewayOptions): Promise<RunningService> {
  const { port, mcpOnly, extra } = gateway.doors;
  const module: DynamicModule = {
    module: GatewayModule,
    controllers: mcpOnly ? [] : [OpenAiController],
    providers: [{ provide: GatewayOptions, useValue: gateway }],
  };
  return startApplication(context, module, async ({ root, options, transport }) => {
    const adapter = createAdapter();
    const application = await NestFactory.create<NestFastifyApplication>(root, adapter, {
      ...options,
      bodyParser: false,
    });
    const lan = application.get(LanDoor);
    equipServer(adapter.getInstance(), context, application.get(Access), lan);
    if (!mcpOnly) await serveGui(adapter.getInstance(), context);
    if (!extra) application.connectMicroservice(transport);
    await application.startAllMicroservices();
    await application.listen(port, gateway.host);
    await lan.start();
    gateway.lanOriginAtStart = lan.origin;
    const withdraw = advertise(context, gateway);
    return {
      close: async (): Promise<void> => {
        withdraw();
        await application.close();
      },
    };
  });
}
