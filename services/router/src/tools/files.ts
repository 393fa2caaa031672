import { type Edit, parseInput } from '@orchestrator/proto';
import * as z from 'zod';
import type { Access } from '../agent/assignment.ts';
import type { Workspace } from '../agent/workspace.ts';
import { commandToolName } from './command.ts';
import { type AgentTool, declare, resultLength } from './tool.ts';

/** What one result may take of a small model's context. */
const most = { paths: 300, matches: 100, lines: 800, characters: resultLength };

const path = z.string();
const count = z.coerce.number<number>().int().positive();
const flag = z.union([z.boolean(), z.stringbool()]);

interface FileTool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  description: string;
  input: z.ZodObject<Shape>;
  changes?: true;
  use(input: z.output<z.ZodObject<Shape>>, workspace: Workspace, callId: string): Promise<string>;
}

const reading = <Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  use: FileTool<Shape>['use'],
): FileTool => ({ description, input: z.object(shape), use });

function editing<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  toEdit: (input: z.output<z.ZodObject<Shape>>) => Edit,
): FileTool {
  const tool = reading(description, shape, async (input, workspace, callId) => {
    await workspace.edit([toEdit(input)], callId);
    return 'Done, in the draft.';
  });
  return { ...tool, changes: true };
}

const byName: Record<string, FileTool> = {
  list_files: reading(
    'List the files under a folder.',
    { path: path.optional(), glob: z.string().optional().describe('Such as *.ts') },
    async (input, workspace) => {
      const { paths, more } = await workspace.list({ ...input, limit: most.paths });
      return (
        [...paths, ...(more ? ['[There are more, deeper down. List a subfolder.]'] : [])].join('\n') ||
        'There are no files.'
      );
    },
  ),
  search_files: reading(
    'Find the lines that match a regular expression.',
    { pattern: z.string().min(1), path: path.optional(), glob: z.string().optional(), ignore_case: flag.optional() },
    async ({ ignore_case: ignoreCase, ...input }, workspace) => {
      const { matches, more } = await workspace.search({ ...input, ignoreCase, limit: most.matches });
      const lines = matches.map((match) => `${match.path}:${String(match.line)}: ${match.text}`);
      return [...lines, ...(more ? ['[There are more. Narrow the search.]'] : [])].join('\n') || 'Nothing matches.';
    },
  ),
  read_file: reading(
    'Read a text file.',
    { path, start_line: count.optional(), lines: count.optional() },
    async (input, workspace) => {
      const { start_line: startLine = 1, lines = most.lines } = input;
      const { text, endLine, totalLines, whole } = await workspace.read({
        path: input.path,
        startLine,
        lines,
        characters: most.characters,
      });
      return whole
        ? text || '[The file is empty.]'
        : `[Lines ${String(startLine)} to ${String(endLine)} of ${String(totalLines)}]\n${text}`;
    },
  ),
  edit_file: editing(
    'Replace text in a file. old_text must be there once, unless replace_all is set.',
    { path, old_text: z.string(), new_text: z.string(), replace_all: flag.optional() },
    (input) => ({
      kind: 'replace',
      path: input.path,
      oldText: input.old_text,
      newText: input.new_text,
      all: input.replace_all,
    }),
  ),
  write_file: editing('Create a file, or replace all of one.', { path, content: z.string() }, (input) => ({
    kind: 'write',
    ...input,
  })),
  move_file: editing('Move or rename a file.', { path, to: path }, (input) => ({ kind: 'move', ...input })),
  delete_file: editing('Delete a file.', { path }, (input) => ({ kind: 'delete', ...input })),
};

/** The names that models have learnt from other tools. */
const otherNames: Record<string, string> = {
  file_path: 'path',
  file: 'path',
  from: 'path',
  source: 'path',
  destination: 'to',
  old_string: 'old_text',
  new_string: 'new_text',
  contents: 'content',
  query: 'pattern',
};

const declared = Object.entries(byName).map(([name, tool]) => ({
  ...tool,
  name,
  declaration: declare(name, tool.description, tool.input),
}));

export function fileTools(workspace: Workspace, access: Access): AgentTool[] {
  const offered = declared.filter(({ changes }) => access !== 'none' && !(changes && access === 'read'));
  return offered.map((tool) => ({
    declaration: tool.declaration,
    isPrivate: true,
    prepare(given) {
      const respelled = Object.entries(given).map(([key, value]) => [
        Object.hasOwn(otherNames, key) ? otherNames[key] : key,
        value,
      ]);
      const input = parseInput(tool, Object.fromEntries(respelled));
      return async ({ callId }) => ({ text: await tool.use(input, workspace, callId) });
    },
  }));
}

export function changesFiles(name: string): boolean {
  return name === commandToolName || byName[name]?.changes === true;
}
