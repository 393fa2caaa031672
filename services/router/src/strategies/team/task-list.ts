import { graphFaults, isMapping, jsonObjectsIn, limits } from '@orchestrator/proto';
import * as z from 'zod';
import { normalPath } from '../../agent/normal-path.ts';
import type { Form } from '../plan.ts';

export interface Task {
  id: string;
  title: string;
  description: string;
  files: string[];
  needs: string[];
  role: string;
}

/** The ids of the tasks that the orchestrator adds itself. */
const ownIds = /^(plan|tests|revision)(-\d+)?$/;

/** What a small model can plan at once, in characters. */
const partLength = 6000;
const shortPlan = 1000;

const name = z.union([z.string(), z.number()]).transform((given) => String(given).trim());
const names = z
  .union([z.array(name), name.transform((one) => [one])])
  .nullish()
  .transform((given) => (given ?? []).filter(Boolean));
const taskSchema = z.object({
  id: name.pipe(z.string().min(1).max(80)),
  title: z.string().trim().optional(),
  description: z.string().trim().min(1),
  files: names.pipe(z.array(z.string()).min(1, 'name at least one file')),
  needs: names,
  role: name.nullish(),
});

/** The planner's answer. `earlier` are the tasks of the plan's earlier parts. */
export function taskListForm(roles: string[], earlier: Task[], isOnlyPart: boolean): Form {
  const text = { type: 'string' };
  const texts = { type: 'array', items: text };
  const properties = {
    id: text,
    title: text,
    description: text,
    files: { ...texts, minItems: 1 },
    needs: texts,
    ...(roles.length > 1 && { role: { type: 'string', enum: roles } }),
  };
  const task = { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
  const tasks = { type: 'array', items: task, minItems: Number(isOnlyPart) };
  return {
    schema: { type: 'object', properties: { tasks }, required: ['tasks'], additionalProperties: false },
    read(reply) {
      const given = tasksIn(reply);
      if (!given || (given.length === 0 && isOnlyPart))
        return { fault: 'It holds no JSON object with a list of "tasks".' };
      const parsed = z.array(taskSchema).safeParse(given.map(respelled), {
        error: ({ input }) => (input === undefined ? 'is missing' : undefined),
      });
      const read = (parsed.data ?? []).map((one): Task => ({
        ...one,
        title: (one.title || one.description).replaceAll(/\s+/g, ' ').slice(0, 100).toWellFormed(),
        files: [...new Set(one.files.map(normalPath))],
        role:
          roles.find((role) => role.toLowerCase() === one.role?.toLowerCase()) ??
          ((roles.length > 1 && one.role) || (roles[0] ?? '')),
      }));
      const faults =
        parsed.error?.issues.map(
          ({ path: [index, field], message }) =>
            `task ${String(Number(index) + 1)}${field ? `, ${String(field)}` : ''}: ${message}`,
        ) ?? faultsOf(read, earlier, roles);
      if (faults.length > 0) return { fault: `${faults.slice(0, 10).join('; ').slice(0, 2000).toWellFormed()}.` };
      return { result: { tasks: read }, outcome: `${String(read.length)} task${read.length === 1 ? '' : 's'}.` };
    },
  };
}

/** The last list is the answer, and any before it were thinking aloud. A bare array is read as its objects. */
function tasksIn(reply: string): unknown[] | undefined {
  const objects = jsonObjectsIn(reply);
  const list = objects.findLast(({ value }) => Array.isArray(value.tasks))?.value.tasks as unknown[] | undefined;
  if (list ?? /"tasks"\s*:/.test(reply)) return list;
  const gaps = objects.map(({ start }, index) => reply.slice(objects[index - 1]?.end ?? 0, start).trim());
  const first = gaps.findLastIndex((gap) => gap !== ',');
  // An array with a broken entry is not read, or its task would be lost unnoticed.
  const isWhole = gaps[first]?.endsWith('[') && /^\s*\]/.test(reply.slice(objects.at(-1)?.end));
  return isWhole ? objects.slice(first).map(({ value }) => value) : undefined;
}

function respelled(task: unknown): unknown {
  if (!isMapping(task)) return task;
  const { dependencies, depends_on: dependsOn, file, title } = task;
  return { needs: dependencies ?? dependsOn ?? null, files: file ?? null, description: title, ...task };
}

function faultsOf(tasks: Task[], earlier: Task[], roles: string[]): string[] {
  const all = [...earlier, ...tasks];
  if (all.length > limits.tasksPerPlan)
    return [`a plan has at most ${String(limits.tasksPerPlan)} tasks, so make fewer and larger ones`];
  return [
    ...tasks.flatMap(({ id, role, files }) => [
      ...(ownIds.test(id) ? [`the id "${id}" is reserved`] : []),
      ...(roles.includes(role) ? [] : [`"${id}" has the role "${role}", and the roles are ${roles.join(', ')}`]),
      ...files
        .filter((path) => /^(\/|~|\.\.(\/|$)|[a-z]:)/i.test(path))
        .map((path) => `"${id}" names ${path}, which is not relative to the project`),
    ]),
    ...graphFaults(all),
  ];
}

/** A short plan that says to write one file, and names no other, leaves a planner nothing to split. */
export function soleTaskOf(plan: string, role: string): Task | undefined {
  if (plan.length > shortPlan) return undefined;
  const [path, another] = new Set(plan.match(/(?<![\w./:-])\w[\w/-]*(\.[\w-]+)*\.[a-z]{1,6}\b(?!\()/gi));
  const ordered = /\b(?:create|write|edit|update) (?:(?:a |the )?(?:new )?(?:file|script) )?`?([\w./-]*\w)/i.exec(
    plan,
  )?.[1];
  if (!path || another || ordered !== path || /\b(tests|files)\b/i.test(plan)) return undefined;
  return { id: 'write', title: `Write ${path}`, description: plan, files: [normalPath(path)], needs: [], role };
}

/** Cuts at headings where it can, else between paragraphs, and never inside a code block that fits. */
export function inParts(plan: string): string[] {
  const blocks = plan.match(/```[^]*?\n```[^\n]*\n*|[^\n]+\n*|\n+/g) ?? [];
  const sections: string[][] = [];
  for (const block of blocks) {
    if (sections.length === 0 || /^#{1,3} /.test(block)) sections.push([]);
    sections.at(-1)?.push(block);
  }
  const pieces = sections.flatMap((section) =>
    section.join('').length <= partLength
      ? section.join('')
      : section.flatMap((block) => block.match(new RegExp(`[^]{1,${String(partLength)}}`, 'gu')) ?? []),
  );
  const parts: string[] = [];
  for (const piece of pieces) {
    const last = parts.at(-1);
    if (last !== undefined && last.length + piece.length <= partLength) parts[parts.length - 1] = last + piece;
    else parts.push(piece);
  }
  return parts;
}
