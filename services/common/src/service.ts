import 'reflect-metadata';
import {
  Controller,
  type DynamicModule,
  Module,
  type NestApplicationOptions,
  type Provider,
  type Type,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { type NatsOptions, Transport } from '@nestjs/microservices';
import { healthOf, replicaHealthOf, type ServiceName } from '@orchestrator/proto';
import { Bus } from './bus/bus.ts';
import { connectionOptions } from './bus/credentials.ts';
import { Handles } from './bus/handles.ts';
import type { Layout } from './layout.ts';
import { type Logger, nestLogger } from './logging.ts';
import { TicketGate } from './tickets.ts';

/** What a service is given at start. Injectable everywhere, like `Bus`. */
export class ServiceContext {
  readonly log: Logger;
  readonly dataDir: string;
  /** Resolves once the service has recovered its state and answers calls. */
  readonly started = Promise.withResolvers<undefined>();

  constructor(
    readonly name: ServiceName,
    readonly layout: Layout,
    log: Logger,
  ) {
    this.log = log.child({ service: name });
    this.dataDir = layout.serviceDir(name);
  }
}

export const ticketGateProvider: Provider = {
  provide: TicketGate,
  inject: [ServiceContext],
  useFactory: ({ layout, name }: ServiceContext) => new TicketGate(layout, name),
};

export interface RunningService {
  stop(): Promise<void>;
}

export interface Wiring {
  root: DynamicModule;
  options: NestApplicationOptions;
  transport: NatsOptions;
}

/** Connects to the bus, has `launch` start the Nest application, and closes both in order on stop. */
export async function startApplication(
  context: ServiceContext,
  module: Type | DynamicModule,
  launch: (wiring: Wiring) => Promise<{ close(): Promise<void> }>,
  { answersHealth = true } = {},
): Promise<RunningService> {
  const nats = { ...connectionOptions(context.layout, context.name), waitOnFirstConnect: true };
  const bus = await Bus.connect(context.name, nats, context.log);
  const application = await launch({
    root: {
      module: RootModule,
      global: true,
      imports: [module],
      controllers: [replicaHealthOf, ...(answersHealth ? [healthOf] : [])].map((of) => answersTrue(of(context.name))),
      providers: [
        { provide: ServiceContext, useValue: context },
        { provide: Bus, useValue: bus },
      ],
      exports: [ServiceContext, Bus],
    },
    options: { logger: nestLogger(context.log), abortOnError: false },
    transport: { transport: Transport.NATS, options: { ...nats, queue: context.name } },
  });
  context.started.resolve(undefined);
  context.log.info('started');
  return {
    async stop(): Promise<void> {
      await application.close();
      await bus.close();
    },
  };
}

/** Starts a service that is reached over the bus alone. */
export function startService(
  context: ServiceContext,
  module: Type | DynamicModule,
  role?: { answersHealth: boolean },
): Promise<RunningService> {
  const launch = async ({ root, options, transport }: Wiring): Promise<{ close(): Promise<void> }> => {
    const application = await NestFactory.createMicroservice(root, { ...options, ...transport });
    await application.listen();
    return application;
  };
  return startApplication(context, module, launch, role);
}

@Module({})
class RootModule {}

function answersTrue(health: ReturnType<typeof healthOf>): Type {
  @Controller()
  class HealthController {
    constructor(readonly context: ServiceContext) {}

    @Handles(health)
    isUp(): true {
      return true;
    }
  }
  return HealthController;
}
