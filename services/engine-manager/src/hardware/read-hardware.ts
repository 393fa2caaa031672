import { availableParallelism } from 'node:os';
import type { Hardware } from '@orchestrator/proto';
import { macFinder } from './apple.ts';
import type { FindCards } from './card.ts';
import { describeHardware } from './describe-hardware.ts';
import { findIntelImages } from './intel-images.ts';
import { linuxFinder } from './linux.ts';
import { probe } from './probe.ts';
import { ramFromNode, readRam } from './ram.ts';
import { windowsFinder } from './windows.ts';

const imagesFreshForMs = 10_000;

const readers = new Map<boolean, () => Promise<Hardware>>();

/** Never rejects. Free memory is read on every call, and calls that overlap share a reading. */
export function readHardware({ inContainer }: { inContainer: boolean }): Promise<Hardware> {
  const read = readers.get(inContainer) ?? hardwareReader('/', inContainer);
  readers.set(inContainer, read);
  return read();
}

/** `root` is the folder that holds `sys` and `proc`. */
export function hardwareReader(root: string, inContainer: boolean): () => Promise<Hardware> {
  const findCards = finderFor(root, inContainer);
  const readMemory = probe('The free memory', () => readRam(root));
  const readImages = probe("Docker's images", findIntelImages, imagesFreshForMs);
  return async () => {
    const { value: ram = ramFromNode(), notes: ramNotes } = await readMemory();
    const [{ cards, notes }, images] = await Promise.all([findCards(ram), readImages()]);
    return describeHardware({
      cards,
      notes: [...notes, ...ramNotes],
      ram,
      cpuCount: availableParallelism(),
      intelDocker: images.value ?? { available: false, daemon: 'down', images: [] },
    });
  };
}

function finderFor(root: string, inContainer: boolean): FindCards {
  if (process.platform === 'darwin') return macFinder();
  if (process.platform === 'win32') return windowsFinder();
  return linuxFinder(root, inContainer);
}
