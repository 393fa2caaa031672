export function code(text: string): string {
  return `\`${text}\``;
}

/** A description is plain text, in which only backticks are marks. Unescaped, `<id>` would vanish as HTML. */
export function prose(text = ''): string {
  return text.replaceAll(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

/** Empty if there are no rows. */
export function table(heads: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  return [heads, heads.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}
