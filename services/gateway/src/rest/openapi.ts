import {
  eventSchema,
  eventsPath,
  logEntrySchema,
  type Operation,
  operations,
  operationsByName,
  problemSchema,
  product,
  routeOf,
  runEventsPath,
  runExportPath,
} from '@orchestrator/proto';
import * as z from 'zod';

export function openApiDocument(): object {
  const paths: Record<string, object> = { [eventsPath]: { get: eventStream() } };
  for (const operation of operationsByName.values()) {
    const { method, path } = routeOf(operation);
    const template = templateOf(path);
    paths[template] = { ...paths[template], [method.toLowerCase()]: describe(operation) };
  }
  const log = describe(operations.get_run_log);
  paths[templateOf(runEventsPath)] = {
    get: {
      ...log,
      operationId: 'run_events',
      description: "A run's log as server-sent events, until the run has ended. `Last-Event-ID` resumes it.",
      responses: responses('text/event-stream', logEntrySchema),
    },
  };
  paths[templateOf(runExportPath)] = {
    get: {
      ...log,
      operationId: 'run_export',
      description: "All of a run's log, as JSON Lines.",
      responses: responses('application/jsonl', logEntrySchema),
    },
  };
  return {
    openapi: '3.1.0',
    info: { title: product.title, version: product.version },
    security: [{ ownerToken: [] }],
    components: { securitySchemes: { ownerToken: { type: 'http', scheme: 'bearer' } } },
    paths,
  };
}

function templateOf(path: string): string {
  return path.replaceAll(/:(\w+)/g, '{$1}');
}

function describe(operation: Operation): object {
  const { method, pathFields } = routeOf(operation);
  const { properties = {}, required = [] } = z.toJSONSchema(operation.input, { io: 'input' });
  const fields = Object.entries(properties);
  const inBody = fields.filter(([name]) => method === 'POST' && !pathFields.includes(name));
  const body = {
    type: 'object',
    properties: Object.fromEntries(inBody),
    required: required.filter((name) => !pathFields.includes(name)),
  };
  return {
    operationId: operation.name,
    description: operation.description,
    parameters: fields
      .filter((field) => !inBody.includes(field))
      .map(([name, schema]) => ({
        name,
        in: pathFields.includes(name) ? 'path' : 'query',
        required: required.includes(name),
        schema,
      })),
    ...(inBody.length > 0 && { requestBody: { required: true, content: { 'application/json': { schema: body } } } }),
    responses: responses('application/json', operation.output),
  };
}

function eventStream(): object {
  return {
    operationId: 'events',
    description: 'Server-sent events, each a JSON object. The first is `sync`, which holds the current state.',
    parameters: [
      {
        name: 'thread_id',
        in: 'query',
        description: "Follow this thread's messages only.",
        schema: { type: 'string' },
      },
    ],
    responses: responses('text/event-stream', eventSchema),
  };
}

function responses(mediaType: string, schema: z.ZodType): object {
  return {
    200: { description: 'Success', content: { [mediaType]: { schema: z.toJSONSchema(schema) } } },
    default: { description: 'Failure', content: { 'application/json': { schema: z.toJSONSchema(problemSchema) } } },
  };
}
