import type * as z from 'zod';
import { code, prose } from './markdown.ts';

export type Schema = z.core.JSONSchema.JSONSchema;

export interface Field {
  name: string;
  schema: Schema;
  required: boolean;
}

/** `true` and a tuple's list say nothing that a page shows. */
export function asSchema(part: unknown): Schema {
  return typeof part === 'object' && part !== null && !Array.isArray(part) ? (part as Schema) : {};
}

export function fieldsOf({ properties = {}, required = [] }: Schema): Field[] {
  return Object.entries(properties).map(([name, part]) => ({
    name,
    schema: asSchema(part),
    required: required.includes(name) && asSchema(part).default === undefined,
  }));
}

/** Without `${NAME}`, which may stand for any setting of the config. */
export function variantsOf(schema: Schema): Schema[] {
  if (schema.pattern?.startsWith('\\$\\{')) return [];
  return (schema.anyOf ?? schema.oneOf)?.flatMap(variantsOf) ?? [schema];
}

function typeInWords(schema: Schema): string {
  return [...new Set(variantsOf(schema).map(variantInWords))].join(' or ');
}

/** The cells for its name, type and meaning. */
export function rowOf({ name, schema, required }: Field): string[] {
  const fallback = schema.default === undefined ? '' : JSON.stringify(schema.default);
  const meaning = [
    required && '**Required.**',
    prose(schema.description),
    !['', '{}', '[]', '""'].includes(fallback) && `Default: ${code(fallback)}.`,
  ];
  return [code(name), typeInWords(schema), meaning.filter(Boolean).join(' ')];
}

function variantInWords(schema: Schema): string {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return [...new Set(values.map((value) => code(String(value))))].join(', ');
  if (schema.type === 'array') return `list of ${typeInWords(asSchema(schema.items))}`;
  if (schema.type === 'integer' || schema.type === 'number') return `${schema.type}${rangeOf(schema)}`;
  return [schema.type ?? 'any']
    .flat()
    .filter((type) => type !== 'null')
    .join(' or ');
}

function rangeOf({ minimum, exclusiveMinimum, maximum }: Schema): string {
  // zod bounds every integer by what JavaScript can hold.
  if (maximum === undefined || maximum >= Number.MAX_SAFE_INTEGER) return '';
  const least = typeof exclusiveMinimum === 'number' ? exclusiveMinimum + 1 : minimum;
  return `, ${least === undefined ? 'up' : String(least)} to ${String(maximum)}`;
}
