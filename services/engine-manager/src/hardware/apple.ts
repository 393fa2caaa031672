import { cpus } from 'node:os';
import { type Card, type FindCards, type Memory, sharedMemory, toMiB } from './card.ts';
import { inventoryFreshForMs, outputOf, probe } from './probe.ts';

interface AppleReading {
  chip: string;
  /** What `sysctl iogpu.wired_limit_mb` prints: 0 until the user sets it, and nothing before macOS 14. */
  wiredLimit: string;
  /** What `ioreg` prints about the accelerator. */
  registry: string;
}

export function parseApple({ chip, wiredLimit, registry }: AppleReading, ram: Memory): Card {
  // What Metal recommends as a working set.
  const defaultLimitMiB = ram.totalMiB * (ram.totalMiB > 32 * 1024 ? 3 / 4 : 2 / 3);
  const usedBytes = /"In use system memory"=(\d+)/.exec(registry)?.[1];
  const usedMiB = usedBytes === undefined ? undefined : toMiB(Number(usedBytes));
  const memory = sharedMemory(ram, Number(wiredLimit) || defaultLimitMiB, usedMiB);
  return { vendor: 'apple', name: chip, deviceId: '0', ...memory, integrated: true };
}

export function macFinder(): FindCards {
  // Unlike `process.arch`, this also tells the truth under Rosetta.
  const chip = cpus()[0]?.model ?? '';
  const readLimit = probe(
    "The GPU's memory limit",
    () => outputOf('/usr/sbin/sysctl', ['-in', 'iogpu.wired_limit_mb']),
    inventoryFreshForMs,
  );
  const readRegistry = probe("The GPU's memory use", () =>
    outputOf('/usr/sbin/ioreg', ['-r', '-d', '1', '-w', '0', '-c', 'IOAccelerator']),
  );
  return async (ram) => {
    if (!chip.includes('Apple')) return { cards: [], notes: ['The engines use no GPU on a Mac with an Intel CPU.'] };
    const [limit, registry] = await Promise.all([readLimit(), readRegistry()]);
    const card = parseApple({ chip, wiredLimit: limit.value ?? '', registry: registry.value ?? '' }, ram);
    return { cards: [card], notes: [...limit.notes, ...registry.notes] };
  };
}
