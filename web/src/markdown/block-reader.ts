import type { Token } from 'marked';
import remend from 'remend';
import { readBlocks } from './read-blocks.ts';

/** The last blocks can still change: a line of dashes turns a paragraph into a heading, an indented one joins a list. */
const unsettledBlocks = 3;

/** Reads a text that grows at its end, without reading the finished blocks again. They keep their identity, and so their DOM. */
export class BlockReader {
  private settled: Token[] = [];
  private settledText = '';

  read(text: string, growing = true): Token[] {
    // A link may be defined blocks away from its use, so a whole text that defines any is read in one piece.
    if (!growing && (this.settled.length === 0 || /^ {0,3}\[[^\]\n]+\]:/m.test(text))) return readBlocks(text);
    const source = text.replaceAll(/\r\n?/g, '\n');
    if (!source.startsWith(this.settledText)) {
      this.settled = [];
      this.settledText = '';
    }
    for (const block of readBlocks(source.slice(this.settledText.length)).slice(0, -unsettledBlocks)) {
      if (!source.startsWith(block.raw, this.settledText.length)) break;
      this.settled.push(block);
      this.settledText += block.raw;
    }
    const rest = source.slice(this.settledText.length);
    // Closing half-written marks keeps raw asterisks from flashing by.
    return [...this.settled, ...readBlocks(growing ? remend(rest, { katex: false }) : rest)];
  }
}
