import { Marked, type Token } from 'marked';

export interface FormulaToken {
  type: 'formula';
  raw: string;
  tex: string;
  display: boolean;
}

const displayed = String.raw`\\\[(?<bracketed>[^]{1,2000}?)\\\]|\$\$(?<doubled>[^]{1,2000}?)\$\$`;
/** Single dollars hug their formula and no word follows, so that prices and shell variables stay text. */
const inLine = String.raw`\\\((?<parenthesised>[^]{1,2000}?)\\\)|\$(?![\s{(])(?<dollared>[^$\n\x60]{1,300})(?<![\s\\/:-])\$(?![\w{(])`;
const anywhere = new RegExp(`^(?:${displayed}|${inLine})`);
/** On lines of its own, where one of `=` or `-` would be taken for a heading's. */
const alone = new RegExp(String.raw`^ {0,3}(?:${displayed}) *(?:\n|$)`);

function formulaAt(source: string, form: RegExp): FormulaToken | undefined {
  const { 0: raw = '', groups = {} } = form.exec(source) ?? {};
  const display = groups.bracketed ?? groups.doubled;
  const tex = display ?? groups.parenthesised ?? groups.dollared;
  return tex && !/\$\$|\\\]/.test(tex)
    ? { type: 'formula', raw, tex: tex.trim(), display: display !== undefined }
    : undefined;
}

const markdown = new Marked({
  // Models break lines on purpose, as in a poem or an address.
  breaks: true,
  // A footnote looks like a link's definition, and would vanish as one.
  tokenizer: { def: (source) => (source.startsWith('[^') ? undefined : false) },
  extensions: [
    { name: 'formula', level: 'block', tokenizer: (source) => formulaAt(source, alone) },
    {
      name: 'formula',
      level: 'inline',
      start: (source): number | undefined => /\\[([]|\$/.exec(source)?.index,
      tokenizer: (source) => formulaAt(source, anywhere),
    },
  ],
});

export function readBlocks(text: string): Token[] {
  return markdown.lexer(text);
}
