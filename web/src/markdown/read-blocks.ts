import { Marked, type Token } from 'marked';

const formula = /^(?:\\\([^]{1,2000}?\\\)|\\\[[^]{1,2000}?\\\]|\$\$[^]{1,2000}?\$\$)/;

const markdown = new Marked({
  // Models break lines on purpose, as in a poem or an address.
  breaks: true,
  // A footnote looks like a link's definition, and would vanish as one.
  tokenizer: { def: (source) => (source.startsWith('[^') ? undefined : false) },
  extensions: [
    {
      // Shown as written: read as Markdown, `a*b*c` would lose its signs.
      name: 'formula',
      level: 'inline',
      start: (source): number | undefined => /\\[([]|\$\$/.exec(source)?.index,
      tokenizer(source): Token | undefined {
        const raw = formula.exec(source)?.[0];
        return raw === undefined ? undefined : { type: 'codespan', raw, text: raw };
      },
    },
  ],
});

export function readBlocks(text: string): Token[] {
  return markdown.lexer(text);
}
