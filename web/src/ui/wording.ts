/** The services word some errors for a caller of tools. */
const rewordings: [RegExp, string][] = [
  [/^\w+ cannot use its arguments \((.*)\)\.$/s, 'Not accepted. $1.'],
  [/^Correct them and call again\.$/, 'Correct it and try again.'],
  [/\/health shows/, 'Overview shows'],
  [/^Use an id from list_runs.*/, 'Pick one from the list under Runs.'],
];

export function forPeople(sentence: string): string {
  return rewordings.reduce((text, [from, to]) => text.replace(from, to), sentence);
}
