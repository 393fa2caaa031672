import { type Operation, operationsByName, problemSchema } from '@orchestrator/proto';
import * as z from 'zod';
import { asSchema, type Field, fieldsOf, rowOf, type Schema } from './fields.ts';
import { code, prose, table } from './markdown.ts';

const opening = `Each operation is an MCP tool and a REST route, with the same arguments and the same JSON result.
[Clients](../clients.md) says how to connect, and \`/api/openapi.json\` has the whole schemas.

- All of \`/api\` needs the owner's token. The [callers](../security.md) of each operation are those who get it as a tool.
- In a route, \`:name\` is an argument. The others go in the query of a GET or DELETE, and in the JSON body of a POST.
- \`/mcp?tools=core\` offers only the core tools.
- In a result, \`?\` marks a field that may be absent.`;

const operations = [...operationsByName.values()];
const linkTo = ({ name }: Operation): string => `[${code(name)}](#${name})`;
const schemaOf = (type: z.ZodType): Schema => z.toJSONSchema(type, { io: 'input' });

export function apiPage(): string[] {
  return [
    '# Tools and API',
    opening,
    table(
      ['Tool', 'Route', 'Callers', 'Core'],
      operations.map((one) => [linkTo(one), code(one.route), one.callers.join(', '), one.core ? 'yes' : '']),
    ),
    '## Failures',
    'The body of a 4xx or 5xx response, or the text of an MCP result with `isError`.',
    table(
      ['Field', 'Type', 'Meaning'],
      fieldsOf(schemaOf(problemSchema)).map((field) => rowOf({ ...field, name: resultName(field), required: false })),
    ),
    '## Operations',
    ...operations.flatMap((operation) => [
      `### ${operation.name}`,
      code(operation.route),
      prose(operation.description),
      table(['Argument', 'Type', 'Meaning'], fieldsOf(schemaOf(operation.input)).map(rowOf)),
      resultOf(operation),
    ]),
  ];
}

function resultName({ name, schema, required }: Field): string {
  return required || schema.default !== undefined ? name : `${name}?`;
}

/** A shape is spelled out once, where it first appears. */
function resultOf(operation: Operation): string {
  const first = operations.find(({ output }) => output === operation.output);
  if (first && first !== operation) return `Returns the same as ${linkTo(first)}.`;
  const result = schemaOf(operation.output);
  const isList = result.type === 'array';
  const fields = fieldsOf(isList ? asSchema(result.items) : result);
  const names = fields.map(resultName).map(code).join(', ');
  const notes = fields.flatMap(({ name, schema }) =>
    schema.description ? `- ${code(name)}: ${prose(schema.description)}` : [],
  );
  const sentence = `Returns ${isList ? 'a list, each with ' : ''}${names || 'an object'}.`;
  return [sentence, notes.join('\n')].filter(Boolean).join('\n\n');
}
