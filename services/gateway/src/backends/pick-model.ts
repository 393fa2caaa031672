const specialised = /guard|audio|image|vision|search|moderation|instruct-\d|davinci|babbage/i;

/** The newest model of the first family that is on offer, or else the first that is for general use. */
export function pickModel(offered: string[], prefers: RegExp[] = []): string | undefined {
  const general = offered.filter((model) => !specialised.test(model));
  const family = prefers.map((pattern) => general.filter((model) => pattern.test(model))).find((one) => one.length > 0);
  return family?.toSorted((a, b) => versionOf(b) - versionOf(a))[0] ?? general[0] ?? offered[0];
}

/** `4.1` and `4-1` are versions, where `4-20250514` is 4 and a date. */
function versionOf(model: string): number {
  const [, major = 0, minor = 0] = /(\d+)(?:[.-](\d\d?)(?![\db]))?/.exec(model) ?? [];
  return Number(major) * 100 + Number(minor);
}
