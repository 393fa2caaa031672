const marker = 'UNTRUSTED DEVICE OUTPUT';

/** Late wraps terminal scrollback in these markers. It may hold passwords and configs, so it stays on this machine. */
export function holdsDeviceOutput(text: string): boolean {
  return text.includes(marker);
}

/** What the person typed: all after the line of the last marker, since device text may forge earlier ones. */
export function operatorTurn(text: string): string {
  const last = text.lastIndexOf(marker);
  return last === -1 ? text : text.slice(last).replace(/^.*/, '');
}
