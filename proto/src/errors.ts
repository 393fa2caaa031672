import * as z from 'zod';

export const httpStatusByCode = {
  invalid_input: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  backend_failed: 502,
  unavailable: 503,
} as const;
export type ErrorCode = keyof typeof httpStatusByCode;

/** A failure as it travels: over the bus, in a REST body and in an MCP result. */
export const problemSchema = z.object({
  error: z.string().describe('What went wrong, in one sentence.'),
  code: z.enum(Object.keys(httpStatusByCode) as ErrorCode[]),
  nextStep: z.string(),
  retryable: z.boolean(),
  retryAfterMs: z.number().optional(),
  cause: z
    .enum(['context_overflow', 'no_images', 'bad_request', 'ticket_unusable', 'lapse', 'service_away', 'cannot_store'])
    .optional()
    .describe('Set where a program would act on the difference.'),
});
export type Problem = z.infer<typeof problemSchema>;

export class OrchestratorError extends Error {
  readonly problem: Problem;

  constructor(code: ErrorCode, error: string, nextStep: string, retryable: boolean = code === 'unavailable') {
    super(error);
    this.problem = { error, code, nextStep, retryable };
  }

  static from(problem: Problem): OrchestratorError {
    return new OrchestratorError(problem.code, problem.error, problem.nextStep).with(problem);
  }

  with(details: Partial<Problem>): this {
    Object.assign(this.problem, details);
    return this;
  }
}

/** An unexpected error's own text may hold anything, so it goes to the log and not to the caller. */
export function toProblem(error: unknown): Problem {
  if (error instanceof OrchestratorError) return error.problem;
  return {
    error: 'The orchestrator hit an unexpected error.',
    code: 'internal',
    nextStep: 'Try again. If it repeats, the log has the cause.',
    retryable: true,
  };
}
