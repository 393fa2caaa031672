import { createHmac } from 'node:crypto';
import type { Environment } from '@orchestrator/common';
import type { ConfigFinding } from '@orchestrator/proto';
import { findKeys } from './find-keys.ts';

const marks = /HIDDEN_KEY_[\da-f]{12}/g;

/** The keys in the config on disk, and the marks that stand for them in an editor. */
export class HiddenKeys {
  /** The file, with a mark for each key. */
  readonly shown: string;
  private readonly byMark = new Map<string, string>();

  /** A mark comes from its key and `salt`, so it holds through other edits and a restart, and tells nothing. */
  constructor(
    text: string,
    private readonly variables: Environment,
    salt: string,
  ) {
    this.shown = findKeys(text, variables).reduceRight((rest, { start, end }) => {
      const key = text.slice(start, end);
      const mark = `HIDDEN_KEY_${createHmac('sha256', salt).update(key).digest('hex').slice(0, 12)}`;
      this.byMark.set(mark, key);
      return rest.slice(0, start) + mark + rest.slice(end);
    }, text);
  }

  get values(): string[] {
    return [...this.byMark.values()];
  }

  restore(edited: string): string {
    return edited.replaceAll(marks, (mark) => this.byMark.get(mark) ?? mark);
  }

  /** New keys, and marks that cannot be honoured. */
  findings(edited: string): ConfigFinding[] {
    const error = (offset: number, message: string): ConfigFinding => ({
      severity: 'error',
      line: edited.slice(0, offset).split('\n').length,
      message,
    });
    const live = findKeys(edited, this.variables)
      .filter(({ start, end }) => edited.slice(start, end).replaceAll(marks, ''))
      .map(({ start }) =>
        error(
          start,
          'This looks like a live key. Save it under Backends or in .env, and name it in apiKeyEnv or as ${NAME}',
        ),
      );
    const hiddenAgain = findKeys(this.restore(edited), this.variables);
    const misused = [...edited.matchAll(marks)].flatMap(({ 0: mark, index }) => {
      if (!this.byMark.has(mark))
        return error(index, 'The key behind this mark is no longer in the file. Take the mark out');
      const at = this.restore(edited.slice(0, index)).length;
      return hiddenAgain.some(({ start, end }) => start <= at && at < end)
        ? []
        : error(index, 'A hidden key would be shown if it stood here. Put it back, or take it out');
    });
    return [...live, ...misused];
  }
}
