import * as z from 'zod';
import { configDescriptions } from './config-descriptions.ts';
import { configSchema } from './config.ts';

type Schema = z.core.JSONSchema.JSONSchema;

const reference: Schema = { type: 'string', pattern: '\\$\\{[A-Z0-9_]+\\}' };
const listsOfShorthand = ['workflows.steps', 'debate.seats'];

/** `agents.config.yaml` for editors. Draft 7 is the one that all of them know. */
export function configJsonSchema(): Schema {
  // The output side has the enums and number types, which the input side takes as any text.
  const strict = z.toJSONSchema(configSchema, {
    target: 'draft-7',
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema }) => {
      if (zodSchema instanceof z.ZodPipe && zodSchema.out instanceof z.ZodTransform)
        Object.assign(jsonSchema, z.toJSONSchema(zodSchema.in, { io: 'input' }), { $schema: undefined });
    },
  });
  return { title: 'agents.config.yaml', ...asWritten({ ...strict, required: undefined }, []) };
}

/** Adds the descriptions, and allows what the parser does: empty blocks, other keys, `${NAME}` and shorthand. */
function asWritten(given: Schema, path: string[]): Schema {
  const schema = { ...given, default: undefined, propertyNames: undefined };
  const { type, properties, additionalProperties: entry, items, oneOf } = schema;
  if (oneOf) return { oneOf: oneOf.map((kind) => ({ ...asWritten(kind, path), type: 'object' })) };
  if (type === 'object') {
    const described = Object.entries(properties ?? {}).map(([key, setting]): [string, Schema] => [
      key,
      { description: configDescriptions[[...path, key].join('.')], ...asWritten(setting as Schema, [...path, key]) },
    ]);
    return {
      ...schema,
      type: ['object', 'null'] as never,
      properties: properties && Object.fromEntries(described),
      additionalProperties: typeof entry === 'object' ? asWritten(entry, path) : undefined,
    };
  }
  if (listsOfShorthand.includes(path.join('.')) && items)
    return { ...schema, items: { anyOf: [{ type: 'string' }, asWritten(items as Schema, path)] } };
  if (schema.maximum === Number.MAX_SAFE_INTEGER) schema.maximum = undefined;
  const takesAnyText = (type === 'string' && !schema.enum && !schema.format && !schema.pattern) || type === 'array';
  // `type` tells the kinds of backend apart, so it stays exact.
  return takesAnyText || path.at(-1) === 'type' ? schema : { anyOf: [...(schema.anyOf ?? [schema]), reference] };
}
