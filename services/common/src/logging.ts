import { AsyncLocalStorage } from 'node:async_hooks';
import type { LoggerService } from '@nestjs/common';
import { OrchestratorError, type Problem, toProblem } from '@orchestrator/proto';
import { type Logger, pino } from 'pino';
import { cannotStore, isDiskFull } from './files.ts';

export type { Logger };

const requestIds = new AsyncLocalStorage<string | undefined>();

/** Every log line and bus call made inside `work`, however late, carries this id. */
export function withRequestId<T>(requestId: string | undefined, work: () => T): T {
  return requestIds.run(requestId, work);
}

export function currentRequestId(): string | undefined {
  return requestIds.getStore();
}

/** JSON lines from `info` up, except on a terminal, which gets readable warnings. */
export async function createLogger(level: string | undefined): Promise<Logger> {
  const options = { base: null, mixin: (): object => ({ requestId: currentRequestId() }) };
  if (!process.stdout.isTTY) return pino({ ...options, level: level ?? 'info' });
  const { build } = await import('pino-pretty');
  return pino({ ...options, level: level ?? 'warn' }, build({ singleLine: true, sync: true }));
}

/** Turns an error into what its caller may be told, and logs the cause of an unexpected one. */
export function reportProblem(log: Logger, error: unknown): Problem {
  if (!(error instanceof OrchestratorError)) log.error({ err: error }, 'unexpected error');
  return isDiskFull(error) ? cannotStore('A disk is full. The log names the file.').problem : toProblem(error);
}

/** Nest's start-up narration is demoted to `debug`. */
export function nestLogger(log: Logger): LoggerService {
  return {
    log: (message: unknown): void => {
      log.debug(message);
    },
    warn: (message: unknown): void => {
      log.warn(message);
    },
    error: (message: unknown): void => {
      log.error(message);
    },
  };
}

/** For another program's complaint, which may repeat what it was given. Short words are no secrets. */
export function withoutValues(text: string, values: (string | undefined)[]): string {
  const words = values.flatMap((value) => value?.split(/[\s/?&=]+/) ?? []).filter((word) => word.length > 11);
  return words.reduce((rest, word) => rest.replaceAll(word, '[hidden]'), text);
}
