import { describe, test } from '@jest/globals';
import { findTool } from './find-tool.ts';

/** What is missing makes a named skip for a contributor, and a failure in CI. */
export function describeWith(needs: string[], title: string, tests: () => void) {
  const missing = needs.filter((need) => (need === 'root' ? process.getuid?.() !== 0 : !findTool(need))).join(', ');
  if (!missing) describe(title, tests);
  else if (process.env.CI !== 'true') test.skip(`${title} (needs ${missing})`, () => undefined);
  else {
    test(title, () => {
      throw new Error(`This needs ${missing}.`);
    });
  }
}
