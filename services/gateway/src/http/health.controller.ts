import { Controller, Get, Res } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import { healthOf, type ServiceName, serviceNames } from '@orchestrator/proto';
import type { FastifyReply } from 'fastify';

@Controller()
export class HealthController {
  constructor(private readonly bus: Bus) {}

  @Get('health')
  async everyService(@Res() reply: FastifyReply): Promise<void> {
    const states = await Promise.all(
      serviceNames.map(async (name) => [name, (await this.isUp(name)) ? 'up' : 'down'] as const),
    );
    const ok = states.every(([, state]) => state === 'up');
    await reply.code(ok ? 200 : 503).send({ ok, services: Object.fromEntries(states) });
  }

  /** Chat needs only the router. */
  @Get('mcp/health')
  async canServe(@Res() reply: FastifyReply): Promise<void> {
    const ok = await this.isUp('router');
    await reply.code(ok ? 200 : 503).send({ ok });
  }

  private isUp(service: ServiceName): Promise<boolean> {
    return this.bus.call(healthOf(service), {}).catch(() => false);
  }
}
