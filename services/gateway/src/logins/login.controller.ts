import { Controller, HttpCode, Post, Req } from '@nestjs/common';
import { parseInput } from '@orchestrator/proto';
import type { FastifyRequest } from 'fastify';
import * as z from 'zod';
import { addressOf, basicOf } from '../access/request-facts.ts';
import { Directories } from './directories.ts';
import { Sessions } from './sessions.ts';

const login = { name: 'login', input: z.object({ username: z.string().max(1000), password: z.string().max(1000) }) };

@Controller()
export class LoginController {
  constructor(
    private readonly directories: Directories,
    private readonly sessions: Sessions,
  ) {}

  @Post('mcp/login')
  @HttpCode(200)
  async logIn(@Req() { raw, body }: FastifyRequest): Promise<object> {
    const subject = await this.directories.verify(basicOf(raw) ?? parseInput(login, body), addressOf(raw));
    return { ...(await this.sessions.open(subject, addressOf(raw))), tokenType: 'Bearer', subject };
  }
}
