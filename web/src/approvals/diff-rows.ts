import { revealed, withoutUniformEndings } from '@orchestrator/proto';
import { parsePatch } from 'diff';
import { highlight, type Span } from '../markdown/highlight.ts';

export interface DiffRow {
  kind: 'kept' | 'added' | 'removed' | 'gap';
  /** In the old file for a removed line, otherwise in the new. */
  line?: number;
  spans: Span[];
}

export async function rowsOf(diff: string, path: string): Promise<DiffRow[]> {
  const language = path.replace(/.*[./]/, '').toLowerCase();
  const rows: DiffRow[] = [];
  for (const hunk of parsePatch(revealed(withoutUniformEndings(diff)))[0]?.hunks ?? []) {
    const code = hunk.lines.map((line) => (line.startsWith('\\') ? '' : line.slice(1))).join('\n');
    const spansOf = byLine(await highlight({ code, language }));
    let { oldStart: old, newStart: fresh } = hunk;
    if (rows.length > 0) rows.push({ kind: 'gap', spans: [{ text: '⋯' }] });
    for (const [index, line] of hunk.lines.entries()) {
      const spans = spansOf[index] ?? [];
      if (line.startsWith('\\')) rows.push({ kind: 'gap', spans: [{ text: 'No line break at the end' }] });
      else if (line.startsWith('-')) rows.push({ kind: 'removed', line: old++, spans });
      else rows.push({ kind: line.startsWith('+') ? 'added' : 'kept', line: fresh++, spans });
      if (line.startsWith(' ')) old++;
    }
  }
  return rows;
}

function byLine(spans: Span[]): Span[][] {
  const lines: Span[][] = [[]];
  for (const { text, kind } of spans) {
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1)?.push({ text: part, kind });
    }
  }
  return lines;
}
