import { configJsonSchema } from '@orchestrator/proto';
import { asSchema, type Field, fieldsOf, rowOf, type Schema, variantsOf } from './fields.ts';
import { code, prose, table } from './markdown.ts';

const opening = `Every setting of \`agents.config.yaml\`. [Configuration](../configuration.md) says where the file is and how it is read.`;

export function configPage(): string[] {
  return [
    '# Config reference',
    opening,
    ...fieldsOf(configJsonSchema()).flatMap(({ name, schema }) => [
      `## ${name}`,
      prose(schema.description),
      ...sectionOf(name, schema),
    ]),
  ];
}

function sectionOf(name: string, schema: Schema): string[] {
  const heads = ['Setting', 'Type', 'Meaning'];
  if (schema.properties) return [table(heads, settingsIn(schema).map(rowOf))];
  const kinds = variantsOf(asSchema(schema.additionalProperties));
  const each = `Each is under a name of your choice, as ${code(`${name}.<name>`)}.`;
  if (kinds.length > 1) return [each, table([...heads, 'For `type`'], rowsOfKinds(kinds))];
  return [each, table(heads, kinds.flatMap((kind) => settingsIn(kind)).map(rowOf))];
}

/** Those inside a mapping follow it, as `outer.inner`, and those in a list's items as `list[].inner`. */
function settingsIn(schema: Schema, prefix = ''): Field[] {
  return fieldsOf(schema).flatMap((field) => {
    const name = prefix + field.name;
    return [
      { ...field, name },
      ...settingsIn(field.schema, `${name}.`),
      ...variantsOf(asSchema(field.schema.items)).flatMap((item) => settingsIn(item, `${name}[].`)),
    ];
  });
}

/** A setting that several kinds share has one row, which names them. */
function rowsOfKinds(kinds: Schema[]): string[][] {
  const typesOf = (kind: Schema): string[] => {
    const type = asSchema(kind.properties?.type);
    return (type.enum ?? [type.const]).map((value) => code(String(value)));
  };
  const all = kinds.flatMap(typesOf);
  const rows = kinds.flatMap((kind) =>
    settingsIn(kind)
      .filter(({ name }) => name !== 'type')
      .map((field) => ({ cells: rowOf(field), types: typesOf(kind) })),
  );
  return [
    [code('type'), all.join(', '), `**Required.** ${prose(asSchema(kinds[0]?.properties?.type).description)}`, ''],
    ...Map.groupBy(rows, ({ cells }) => cells.join())
      .values()
      .map((same) => {
        const types = same.flatMap((row) => row.types);
        return [...(same[0]?.cells ?? []), types.length === all.length ? 'all' : types.join(', ')];
      }),
  ];
}
