import { foldKey } from '@orchestrator/proto';
import { type Document, isMap, isNode, isSeq, LineCounter, parseDocument, type YAMLError } from 'yaml';

export type Path = PropertyKey[];

/** A YAML file that can say on which line a key stands. */
export class YamlSource {
  readonly value: unknown;
  readonly errors: string[];
  private readonly lines = new LineCounter();
  private readonly document: Document;

  constructor(
    private readonly file: string,
    text: string,
  ) {
    this.document = parseDocument(text, { lineCounter: this.lines, merge: true, prettyErrors: false });
    // Later syntax errors mostly follow from the first.
    this.errors = this.document.errors.slice(0, 1).map((error) => `${this.place(error.pos[0])}: ${describe(error)}`);
    try {
      if (this.errors.length === 0) this.value = acyclicCopy(this.document.toJS());
    } catch {
      this.errors.push(`${file}: an alias (*name) has no anchor, refers to itself, or expands too far`);
    }
  }

  /** For a key that is missing, the line is that of the nearest one above it. */
  at(path: Path, message: string): string {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const step of path.map(String)) {
      const pairs = isMap(node) ? node.items : [];
      const pair =
        pairs.find(({ key }) => String(key) === step) ??
        pairs.find(({ key }) => foldKey(String(key)) === foldKey(step));
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      const anchor = pair?.key ?? node;
      if (isNode(anchor)) offset = anchor.range?.[0] ?? offset;
    }
    return `${this.place(offset)}: ${path.join('.') || 'the file'} ${message}`;
  }

  private place(offset: number): string {
    return `${this.file}:${String(this.lines.linePos(offset).line)}`;
  }
}

/** Throws on a value that contains itself. */
function acyclicCopy(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value));
}

/** The parser quotes the text at fault after a colon, and that text might be a key. */
function describe({ message }: YAMLError): string {
  return `not valid YAML: ${message.replace(/: .*/s, '')}`;
}
