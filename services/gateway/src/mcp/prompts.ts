import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';

const feature = z.object({ goal: z.string().describe('What to build.') });
const pullRequest = z.object({
  pr_url: z.string().describe('The pull request.'),
  notes: z.string().optional().describe('What is known so far.'),
});

const polling =
  'While it runs, poll get_run with wait. If it needs Approve, tell the user where; then report its summary.';

function asPrompt(...paragraphs: string[]): { messages: [{ role: 'user'; content: { type: 'text'; text: string } }] } {
  return { messages: [{ role: 'user', content: { type: 'text', text: paragraphs.join('\n\n') } }] };
}

export function addPrompts(mcp: McpServer): void {
  mcp.registerPrompt(
    'ship-feature',
    { description: 'Plan a feature, build it, and have it reviewed.', argsSchema: feature },
    ({ goal }) =>
      asPrompt(
        `Ship this feature:\n${goal}`,
        `Call run_workflow with workflow "ship-feature", this as the task, and the project's folder as cwd. ${polling}`,
      ),
  );
  mcp.registerPrompt(
    'troubleshoot-pr',
    { description: 'Find out why a pull request fails, fix it, and have the fix reviewed.', argsSchema: pullRequest },
    ({ pr_url, notes }) =>
      asPrompt(
        `Troubleshoot this pull request:\n${pr_url}${notes ? `\n${notes}` : ''}`,
        `Call run_workflow with workflow "troubleshoot-pr", pr_url, the project's folder as cwd, and the failing checks' output in extra_context. ${polling}`,
      ),
  );
}
