import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import { reportProblem, ServiceContext } from '@orchestrator/common';
import { httpStatusByCode, MiB, OrchestratorError } from '@orchestrator/proto';
import type { FastifyReply } from 'fastify';
import { toOpenAiError } from '../openai/openai-error.ts';

/** Every failed HTTP request answers with a problem, whoever raised it. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly context: ServiceContext) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const problem = reportProblem(this.context.log, translate(error, reply.request.routeOptions.bodyLimit));
    if (problem.code === 'unauthorized') void reply.header('www-authenticate', 'Bearer');
    if (problem.retryAfterMs !== undefined) void reply.header('retry-after', Math.ceil(problem.retryAfterMs / 1000));
    if (/^\/v1\//i.test(reply.request.url)) {
      const { status, body } = toOpenAiError(problem);
      // OpenAI's clients would otherwise repeat every 5xx.
      if (!problem.retryable) void reply.header('x-should-retry', 'false');
      void reply.code(status).send(body);
    } else {
      void reply.code(httpStatusByCode[problem.code]).send(problem);
    }
  }
}

function translate(error: unknown, bodyLimit: number): unknown {
  const status = error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  if (status === undefined || status >= 500) return error;
  if (status === 404) {
    return new OrchestratorError(
      'not_found',
      'There is no such route.',
      'MCP is at /mcp, chat completions at /v1/chat/completions, and /api/openapi.json lists the API.',
    );
  }
  if (status === 413) {
    const limit = bodyLimit < MiB ? `${String(bodyLimit / 1024)} KiB` : `${String(bodyLimit / MiB)} MiB`;
    return new OrchestratorError(
      'too_large',
      `The request is over the limit of ${limit}.`,
      'Send the part that matters.',
    );
  }
  return new OrchestratorError(
    'invalid_input',
    `The request cannot be read: ${(error as Error).message}.`,
    'Send a JSON object, with `Content-Type: application/json`.',
  );
}
