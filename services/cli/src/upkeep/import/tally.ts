import { errorCode } from '@orchestrator/common/disk';
import { OrchestratorError } from '@orchestrator/proto';

/** What became of the things of one kind. */
export class Tally {
  added = 0;
  present = 0;
  readonly skipped: string[] = [];
  readonly notes: string[] = [];

  /** `work` says whether it added the thing, or undefined if there was nothing to add. One that fails is named, and does not stop the rest. */
  async bring(name: string, work: () => boolean | Promise<boolean | undefined>): Promise<void> {
    try {
      const added = await work();
      if (added !== undefined) this[added ? 'added' : 'present']++;
    } catch (error) {
      if (error instanceof OrchestratorError) this.skipped.push(`${name}: ${error.message} ${error.problem.nextStep}`);
      else if (errorCode(error))
        this.skipped.push(`${name}: ${(error as Error).message}. Mend that, then import again.`);
      else throw error;
    }
  }

  inWords(kind: string): string {
    const counts = Object.entries({ added: this.added, 'already here': this.present, skipped: this.skipped.length })
      .filter(([, count]) => count > 0)
      .map(([word, count]) => `${String(count)} ${word}`);
    const details = [...this.skipped.map((line) => `Skipped ${line}`), ...this.notes].map((line) => `\n  ${line}`);
    return `${kind.padEnd(9)}${counts.join(', ') || 'none found'}${details.join('')}`;
  }
}
