import { Controller, Get, HttpCode, Post, Req } from '@nestjs/common';
import { OrchestratorError } from '@orchestrator/proto';
import type { FastifyRequest } from 'fastify';
import * as z from 'zod';
import { addressOf, basicOf } from '../access/request-facts.ts';
import { Directories } from './directories.ts';
import { Sessions } from './sessions.ts';

const credentialsSchema = z.object({ username: z.string().max(1000), password: z.string().max(1000) });
const howToLogIn = 'POST a JSON object with username and password, or send them as HTTP Basic.';

@Controller()
export class LoginController {
  constructor(
    private readonly directories: Directories,
    private readonly sessions: Sessions,
  ) {}

  /** It would otherwise be taken for `/mcp/<key>`. */
  @Get('mcp/login')
  refuse(): never {
    throw new OrchestratorError('invalid_input', 'A login is a POST.', howToLogIn);
  }

  @Post('mcp/login')
  @HttpCode(200)
  async logIn(@Req() { raw, body }: FastifyRequest): Promise<object> {
    const credentials = basicOf(raw) ?? credentialsSchema.safeParse(body).data;
    if (!credentials) throw new OrchestratorError('invalid_input', 'The login has no name and password.', howToLogIn);
    const subject = await this.directories.verify(credentials, addressOf(raw));
    return { ...(await this.sessions.open(subject, addressOf(raw))), tokenType: 'Bearer', subject };
  }
}
