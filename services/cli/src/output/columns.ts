/** A line for each row, whatever line breaks its cells hold. */
export function columns(rows: string[][]): string[] {
  const flat = rows.map((row) => row.map((cell) => cell.replaceAll(/\s+/g, ' ')));
  const widths = flat[0]?.map((_, column) => Math.max(...flat.map((row) => row[column]?.length ?? 0))) ?? [];
  return flat.map((row) =>
    row
      .flatMap((cell, column) => (widths[column] ? cell.padEnd(widths[column]) : []))
      .join('  ')
      .trimEnd(),
  );
}

/** Empty if there are no rows. */
export function section(title: string, rows: string[][]): string {
  return rows.length > 0 ? [title, ...columns(rows).map((line) => `  ${line}`), ''].join('\n') : '';
}
