import Sequencer from '@jest/test-sequencer';

const slowest = /\b(compose|installs|faults|lifecycle|killed-writes|running-models)\.spec\.ts$/;

/** With no earlier run to go by, Jest orders files by size, and may leave one worker alone with the longest. */
export default class SlowestFirst extends Sequencer {
  /**
   * @override
   * @param {Parameters<Sequencer['sort']>[0]} tests
   */
  sort(tests) {
    return tests.toSorted((a, b) => Number(slowest.test(b.path)) - Number(slowest.test(a.path)));
  }
}
