import * as z from 'zod';
import type { Procedure } from './operation.ts';
import { dispatch, follow_up, retry_run, route_task, run_team, run_workflow } from './operations/runs.ts';
import { runSchema } from './runs.ts';

const orderSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('dispatch'), input: dispatch.input }),
  z.object({ kind: z.literal('follow_up'), input: follow_up.input }),
  z.object({ kind: z.literal('workflow'), input: run_workflow.input }),
  z.object({ kind: z.literal('routed'), input: route_task.input }),
  z.object({ kind: z.literal('team'), input: run_team.input }),
]);
export type Order = z.infer<typeof orderSchema>;

const service = 'router';
const session = z.object({ session: z.string() });

export const runProcedures = {
  /** Stores nothing after `notAfter`, so that a caller who got no answer can settle the matter with `get_run`. */
  start: {
    name: 'start_run',
    service,
    deadlineMs: 15_000,
    input: z.object({ runId: z.uuid(), notAfter: z.number(), order: orderSchema }),
    output: runSchema,
  },
  retry: { name: 'retry_run', service, deadlineMs: 15_000, input: retry_run.input, output: runSchema },
  choose: { name: 'choose_specialists', service, input: route_task.input, output: route_task.output },
  /** A workflow's steps, each in the shape of a run. */
  parts: { name: 'run_parts', service, input: z.object({ runId: z.string() }), output: z.array(runSchema) },
  /** A JSON-RPC message for a tool server that `streams.toolServer` has started. */
  tellToolServer: {
    name: 'tell_tool_server',
    service: 'engine-manager',
    input: session.extend({ message: z.unknown() }),
    output: z.literal(true),
  },
} as const satisfies Record<string, Procedure>;
