import * as z from 'zod';
import type { Role } from './callers.ts';
import { foldKey } from './config.ts';
import { OrchestratorError } from './errors.ts';
import type { ServiceName } from './product.ts';

/** A request that one service answers over the bus. */
export interface Procedure {
  name: string;
  service: ServiceName;
  input: z.ZodType;
  output: z.ZodType;
  /** Addressed to one replica by id, where any other procedure goes to whichever is free. */
  perReplica?: true;
  deadlineMs?: number;
}

/** A procedure that people and programs may call. Its REST route, MCP tool and client method come from this. */
export interface Operation extends Procedure {
  input: z.ZodObject;
  description: string;
  callers: readonly Role[];
  /** Among the few tools that `?tools=core` offers. */
  core?: true;
  /** Though no DELETE, it may overwrite something. */
  destructive?: true;
  /** It may reach a model outside this machine. */
  asksModels?: true;
  /** Its result is a run. Over MCP, one that has failed is an error. */
  reportsRun?: true;
  /** `:name` segments are input fields. The rest is the query of a GET or DELETE, or the body of a POST. */
  route: `${'GET' | 'POST' | 'DELETE'} /api/${string}`;
}

/** What a caller passes. */
export type Arguments<P extends Procedure> = z.input<P['input']>;
/** What a handler receives: checked, with defaults filled in. */
export type Input<P extends Pick<Procedure, 'input'>> = z.output<P['input']>;
export type Output<P extends Procedure> = z.output<P['output']>;

export interface Route {
  method: string;
  path: string;
  pathFields: string[];
}

export function routeOf(operation: Operation): Route {
  const [method = '', path = ''] = operation.route.split(' ');
  return { method, path, pathFields: path.match(/(?<=:)\w+/g) ?? [] };
}

const faultsTold = 8;

export function parseInput<P extends Pick<Procedure, 'name' | 'input'>>(procedure: P, value: unknown): Input<P> {
  const parsed = procedure.input.safeParse(value, {
    error: ({ input }) => (input === undefined ? 'is missing' : undefined),
  });
  const faults = parsed.success
    ? misspellings(procedure, value)
    : parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'arguments'}: ${message}`);
  if (faults.length === 0) return parsed.data as Input<P>;
  throw new OrchestratorError(
    'invalid_input',
    `${procedure.name} cannot use its arguments (${faults.slice(0, faultsTold).join('; ')}${faults.length > faultsTold ? '; and more' : ''}).`,
    'Correct them and call again.',
  );
}

/** Unknown arguments are ignored, but ignoring `threadId` would quietly start a new thread. */
function misspellings({ input }: Pick<Procedure, 'input'>, value: unknown): string[] {
  const names = input instanceof z.ZodObject ? Object.keys(input.shape) : [];
  return Object.keys(value ?? {}).flatMap((key) => {
    const meant = !names.includes(key) && names.find((name) => foldKey(name) === foldKey(key));
    return meant ? `${key}: is spelled ${meant}` : [];
  });
}
