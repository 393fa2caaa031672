import * as z from 'zod';
import { catalogSchema } from './backends.ts';
import type { Caller } from './callers.ts';
import type { Problem } from './errors.ts';
import type { StreamEvent } from './events.ts';
import type { Procedure } from './operation.ts';
import { chat_send } from './operations/chat.ts';
import { list_local_models } from './operations/models.ts';
import type { ServiceName } from './product.ts';
import { backendSettingsSchema, shareSchemas, type Shares } from './settings.ts';
import { messageSchema, threadSchema } from './threads.ts';

export interface BusRequest {
  requestId?: string | undefined;
  /** W3C Trace Context. Absent when the call is part of no trace. */
  traceparent?: string | undefined;
  /** Who asked at the gateway. Absent when a service asks for itself. */
  caller?: Caller | undefined;
  /** Asks for a `Taken` ahead of the reply. */
  watched?: boolean | undefined;
  input: unknown;
}
export interface Taken {
  byReplica: string;
}
export type BusReply = { output: unknown } | { problem: Problem };

/** Broadcasts, by subject. */
export interface Topics {
  events: StreamEvent;
  'settings.changed': Record<string, never>;
  'gateway.keys_changed': Record<string, never>;
  'gateway.mcp_door': { origin?: string | undefined };
  'router.engines_changed': Record<string, never>;
  'router.slot_freed': Record<string, never>;
  'router.rest': { backend: string; until: number; named: boolean };
}

export function subjectOf({ service, name }: Procedure, replica?: string): string {
  return replica ? `${service}.${name}.${replica}` : `${service}.${name}`;
}

export function cancelSubjectOf(stream: Procedure): string {
  return `${subjectOf(stream)}.cancel`;
}

const nothing = z.object({});
const run = z.object({ runId: z.string() });

/** What services ask of one another, beyond the public operations. */
export const procedures = {
  /** Stores nothing after `notAfter`, so that a caller who got no answer can settle the matter with `findTurn`. */
  startTurn: {
    name: 'start_turn',
    service: 'router',
    input: chat_send.input.extend({ runId: z.uuid(), notAfter: z.number(), captures: z.array(z.string()).optional() }),
    deadlineMs: 10_000,
    output: threadSchema,
  },
  findTurn: { name: 'find_turn', service: 'router', input: run, output: threadSchema.nullable() },
  /** Fails, with the reason, if Claude Code cannot be used. */
  claudeStatus: {
    name: 'claude_status',
    service: 'engine-manager',
    input: z.object({ backend: z.string() }),
    output: z.literal(true),
  },
  summariseCapture: {
    name: 'summarise_capture',
    service: 'fs-writer',
    input: z.object({ path: z.string() }),
    output: z.string(),
  },
  modelOverview: {
    name: 'model_overview',
    service: 'gateway',
    deadlineMs: 40_000,
    input: nothing,
    output: list_local_models.output,
  },
  /** `afterChange`: the settings have just been saved, and this request may overtake the news of it. */
  catalog: {
    name: 'catalog',
    service: 'router',
    input: z.object({ afterChange: z.boolean().optional() }),
    output: catalogSchema,
  },
  /** The chat models of a backend that is not in the config yet. A refused key is `invalid_input`. */
  offeredModels: {
    name: 'offered_models',
    service: 'router',
    deadlineMs: 15_000,
    input: backendSettingsSchema,
    output: z.array(z.string()),
  },
  /** The open messages of a run, or null if the replica does not hold it. */
  liveMessages: {
    name: 'live_messages',
    service: 'router',
    perReplica: true,
    deadlineMs: 2000,
    input: run,
    output: z.array(messageSchema).nullable(),
  },
  /** Answers once the run has ended; false if the replica does not hold it. */
  stopRun: { name: 'stop_run', service: 'router', perReplica: true, deadlineMs: 2000, input: run, output: z.boolean() },
} as const satisfies Record<string, Procedure>;

type Query<Output extends z.ZodType> = Procedure & { input: typeof nothing; output: Output };

export function healthOf(service: ServiceName): Query<z.ZodLiteral<true>> {
  return { name: 'health', service, input: nothing, output: z.literal(true), deadlineMs: 1500 };
}

export function replicaHealthOf(service: ServiceName): Query<z.ZodLiteral<true>> {
  return { ...healthOf(service), perReplica: true };
}

export function settingsOf<Service extends keyof Shares>(service: Service): Query<(typeof shareSchemas)[Service]> {
  return { name: `settings.${service}`, service: 'gateway', input: nothing, output: shareSchemas[service] };
}
