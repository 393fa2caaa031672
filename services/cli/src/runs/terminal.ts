import { styleText } from 'node:util';
import { errorCode } from '@orchestrator/common/disk';
import { type Problem, revealed } from '@orchestrator/proto';
import { inCommands } from './wording.ts';

const { stdin, stdout, stderr } = process;

/** JSON leaves these as they are, and a terminal would act on them. */
const steering = /[\u007F-\u009F\p{Bidi_Control}]/gu;

/** Results go to standard output and all else to standard error. No text reaches either with its escapes. */
export class Terminal {
  /** Whether a person is there to answer. */
  readonly canAsk: boolean;
  private midLine = false;

  constructor(readonly json: boolean) {
    this.canAsk = stdin.isTTY && stderr.isTTY && !json;
    // A reader that has seen enough changes nothing about how the run ends.
    for (const stream of [stdout, stderr])
      stream.on('error', (error) => {
        if (errorCode(error) !== 'EPIPE') throw error;
      });
  }

  result(value: object, inWords: () => string): void {
    if (this.json) this.data(value, 2);
    else this.line(inWords());
  }

  data(value: object, indent?: number): void {
    const escaped = (mark: string): string => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`;
    stdout.write(`${JSON.stringify(value, null, indent).replaceAll(steering, escaped)}\n`);
  }

  line(text: string): void {
    this.write(text.trimEnd());
    this.endLine();
  }

  write(text: string): void {
    if (!text) return;
    stdout.write(revealed(text.replaceAll('\r\n', '\n')));
    this.midLine = !text.endsWith('\n');
  }

  endLine(): void {
    if (this.midLine) this.write('\n');
  }

  note(text: string | undefined, style: 'dim' | 'red' | [] = []): void {
    if (!text) return;
    if (stdout.isTTY) this.endLine();
    stderr.write(`${styleText(style, revealed(text), { stream: stderr })}\n`);
  }

  problem(problem: Problem): void {
    const nextStep = inCommands(problem.nextStep);
    if (this.json) this.data({ ...problem, nextStep }, 2);
    else this.note(`${problem.error}\n${nextStep}`);
  }
}
