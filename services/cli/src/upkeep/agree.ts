import { OrchestratorError } from '@orchestrator/proto';
import { choose } from '../runs/prompt.ts';
import type { Terminal } from '../runs/terminal.ts';

/** Returns only on a yes: typed now, or given beforehand as `--yes`. */
export async function agree(terminal: Terminal, question: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!terminal.canAsk) terminal.note(question);
  else if ((await choose(question, ['yes', 'no'])) === 'yes') return;
  throw new OrchestratorError('conflict', 'Nothing was changed.', 'To go ahead, run it again with `--yes`.');
}
