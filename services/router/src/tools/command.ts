import { stripVTControlCharacters } from 'node:util';
import { type ActionOf, OrchestratorError, parseInput, type Ticket } from '@orchestrator/proto';
import * as z from 'zod';
import type { Workspace } from '../agent/workspace.ts';
import { type AgentTool, declare, type ToolResult, type ToolUse } from './tool.ts';

/** A command's errors are at the end of its output, and what it was doing at the start. */
const kept = { head: 2000, tail: 10_000 };
const shownEveryMs = 200;

export const commandToolName = 'run_command';
const input = z.object({
  command: z.string().trim().min(1).max(20_000),
  network: z.union([z.boolean(), z.stringbool()]).optional().describe('Only if it must go online.'),
});
const declaration = declare(
  commandToolName,
  'Ask the user to let a shell command, such as the tests, run on a copy of the folder with your changes.',
  input,
);

export function commandTool(workspace: Workspace, image: string | undefined): AgentTool {
  return {
    declaration,
    isPrivate: true,
    prepare(given) {
      const { command, network = false } = parseInput({ name: commandToolName, input }, given);
      return async (use) =>
        use.permitted(await workspace.commandFor(command, network, image), (action, ticket) =>
          runCommand(workspace, { action, ticket }, use),
        );
    },
  };
}

export async function runCommand(
  workspace: Workspace,
  permit: { action: ActionOf<'command'>; ticket: Ticket },
  { signal, onOutput }: Pick<ToolUse, 'signal' | 'onOutput'>,
): Promise<ToolResult> {
  const printed = { head: '', tail: '', cut: false };
  const output = (): string =>
    stripVTControlCharacters(`${printed.head}${printed.cut ? '\n[…]\n' : ''}${printed.tail}`).toWellFormed();
  let showing: NodeJS.Timeout | undefined;
  try {
    for await (const items of workspace.run(permit, signal)) {
      for (const item of items) {
        if ('ending' in item)
          return { text: `${output().trimEnd()}\n${item.ending}`.trim(), failed: !item.succeeded, shown: true };
        const room = kept.head - printed.head.length;
        const tail = printed.tail + item.text.slice(room);
        Object.assign(printed, {
          head: printed.head + item.text.slice(0, room),
          tail: tail.slice(-kept.tail),
          cut: printed.cut || tail.length > kept.tail,
        });
      }
      showing ??= setTimeout(() => {
        showing = undefined;
        onOutput(output());
      }, shownEveryMs);
    }
  } finally {
    clearTimeout(showing);
  }
  throw new OrchestratorError('internal', 'The command ended without saying how.', 'Ask for it again.');
}
