const format = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });

export function dayInWords(day: string | undefined): string {
  return day ? format.format(Date.parse(day)) : '';
}
