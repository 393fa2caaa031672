import type { Command } from 'commander';
import type { Setup } from '../setup.ts';
import type { ApproveOptions } from './approvals.ts';

export function addApprovalCommands(program: Command, setup: () => Setup): void {
  program
    .command('approvals')
    .description('list what waits for Approve, or show one with its diff')
    .argument('[id]', 'its first characters are enough')
    .option('--all', 'also list those that are decided')
    .action(async (id: string | undefined, { all = false }: { all?: boolean }) => {
      const { listApprovals, showApproval } = await import('./approvals.ts');
      await (id === undefined ? listApprovals(setup(), all) : showApproval(setup(), id));
    });
  program
    .command('approve')
    .description('carry out a request')
    .argument('<id>')
    .option('--leave-out <paths...>', 'files not to write')
    .option('--for-rest-of-run', 'also allow repeats of this sandboxed, offline command')
    .option('--confirm-unsandboxed', 'run a command directly on this computer')
    .action(async (id: string, options: ApproveOptions) =>
      (await import('./approvals.ts')).approve(setup(), id, options),
    );
  program
    .command('reject')
    .description('refuse a request; with a comment, the model tries again')
    .argument('<id>')
    .argument('[comment...]')
    .action(async (id: string, words: string[]) =>
      (await import('./approvals.ts')).reject(setup(), id, words.join(' ')),
    );
  program
    .command('undo')
    .description('put back the files that an approval changed')
    .argument('[id]', 'by default, the last that was applied')
    .action(async (id: string | undefined) => (await import('./approvals.ts')).undo(setup(), id));
}
