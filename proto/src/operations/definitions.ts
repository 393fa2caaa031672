import * as z from 'zod';
import { limits } from '../limits.ts';
import type { Operation } from '../operation.ts';

const forOwner = { service: 'gateway', callers: ['owner'] } as const;
const text = z.string().trim();
const id = text.min(1, 'is empty').max(200);
const names = z.array(text.min(1, 'is empty'));
const origin = z.enum(['built-in', 'changed', 'own']).describe('"changed" is a built-in one that the config mentions.');

const specialistFields = z
  .object({
    description: text,
    backend: text.describe('A backend, a specialist, or an alias such as auto, local or cloud.'),
    fallback: text,
    escalateTo: text,
    system: text.describe('Its instructions.'),
    image: text,
    mode: z.enum(['plan', 'agent']).describe('"plan" lets it read files, and not change them.'),
    tools: names,
    taskKinds: names,
    capabilities: names,
  })
  .partial();

const workflowFields = z.object({
  description: text.min(1, 'is empty'),
  mode: text.optional().describe('"sequence", "parallel" or "graph". Any `needs` makes it a graph.'),
  steps: z
    .array(
      z
        .object({ id, specialist: id, gate: z.enum(['approve', 'record']), backend: text, task: text, needs: names })
        .partial(),
    )
    .min(1, 'is empty')
    .max(limits.stepsPerWorkflow),
});

const definitionsSchema = z.object({
  specialists: z.array(z.object({ id: z.string(), origin, settings: specialistFields })),
  workflows: z.array(z.object({ id: z.string(), origin, settings: workflowFields })),
  tools: z.array(z.string()).describe('The packs and tool servers that a specialist may have.'),
});
export type Definitions = z.infer<typeof definitionsSchema>;

const create = z.boolean().default(false).describe('Refuse if the id is taken.');

export const list_definitions = {
  name: 'list_definitions',
  ...forOwner,
  route: 'GET /api/definitions',
  description: 'List every specialist and workflow with all its settings, the built-in ones too.',
  input: z.object({}),
  output: definitionsSchema,
} as const satisfies Operation;

export const save_specialist = {
  name: 'save_specialist',
  ...forOwner,
  destructive: true,
  route: 'POST /api/specialists',
  description: 'Add a specialist, or change one. A setting that is not given stays, and an empty text unsets one.',
  input: z.object({ id, create, settings: specialistFields }),
  output: definitionsSchema,
} as const satisfies Operation;

export const remove_specialist = {
  name: 'remove_specialist',
  ...forOwner,
  route: 'DELETE /api/specialists/:id',
  description: 'Take a specialist out of the config. A built-in one goes back to how it came.',
  input: z.object({ id }),
  output: definitionsSchema,
} as const satisfies Operation;

export const save_workflow = {
  name: 'save_workflow',
  ...forOwner,
  destructive: true,
  route: 'POST /api/workflows',
  description: 'Add a workflow, or replace one. One that could not run is refused.',
  input: z.object({ id, create, settings: workflowFields }),
  output: definitionsSchema,
} as const satisfies Operation;

export const remove_workflow = {
  name: 'remove_workflow',
  ...forOwner,
  route: 'DELETE /api/workflows/:id',
  description: 'Take a workflow out of the config. A built-in one goes back to how it came.',
  input: z.object({ id }),
  output: definitionsSchema,
} as const satisfies Operation;

export const definitionOperations = {
  list_definitions,
  save_specialist,
  remove_specialist,
  save_workflow,
  remove_workflow,
};
