import { lexer, type Token } from 'marked';
import remend from 'remend';

/** The last blocks can still change: a line of dashes turns a paragraph into a heading, an indented one joins a list. */
const unsettledBlocks = 3;

/** Models break lines on purpose, as in a poem or an address, so a single newline is kept. */
export function readBlocks(text: string): Token[] {
  return lexer(text, { gfm: true, breaks: true });
}

/** Reads a text that grows at its end, without reading the finished blocks again. They keep their identity, and so their DOM. */
export class BlockReader {
  private settled: Token[] = [];
  private settledText = '';

  read(text: string): Token[] {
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
    // Closing half-written marks keeps raw asterisks from flashing by.
    return [...this.settled, ...readBlocks(remend(source.slice(this.settledText.length), { katex: false }))];
  }
}
