import { freemem, totalmem } from 'node:os';
import { posix } from 'node:path';
import { mem } from 'systeminformation/mem';
import { type Memory, toMiB } from './card.ts';
import { parseCounters, readNumber, readText } from './kernel-files.ts';

const cgroupVersions = [
  {
    membership: /^\d+:(?:\w+,)*memory(?:,\w+)*:(.+)$/m,
    mount: 'sys/fs/cgroup/memory',
    limit: 'memory.limit_in_bytes',
    usage: 'memory.usage_in_bytes',
    cache: ['total_active_file', 'total_inactive_file'],
  },
  {
    membership: /^0::(.+)$/m,
    mount: 'sys/fs/cgroup',
    limit: 'memory.max',
    usage: 'memory.current',
    cache: ['active_file', 'inactive_file'],
  },
];

export const ramFromNode = (): Memory => ({ totalMiB: toMiB(totalmem()), freeMiB: toMiB(freemem()) });

export async function readRam(root: string): Promise<Memory> {
  // Node's figure is right on Windows, where the library would start PowerShell. On macOS it leaves out the cache.
  if (process.platform === 'win32') return ramFromNode();
  const [{ total, available }, limits] = await Promise.all([mem(), readCgroupLimits(root)]);
  return {
    totalMiB: Math.min(toMiB(total), ...limits.map(({ totalMiB }) => totalMiB)),
    freeMiB: Math.min(toMiB(available), ...limits.map(({ freeMiB }) => freeMiB)),
  };
}

/** `process.availableMemory()` misses a parent's limit, and counts the cache that a download leaves as used. */
async function readCgroupLimits(root: string): Promise<Memory[]> {
  const memberships = (await readText(root, 'proc/self/cgroup')) ?? '';
  const readings = cgroupVersions.flatMap(({ membership, mount, limit, usage, cache }) =>
    withAncestors(membership.exec(memberships)?.[1]).map(async (group) => {
      const limitBytes = await readNumber(root, mount, group, limit);
      if (limitBytes === undefined) return [];
      const usedBytes = (await readNumber(root, mount, group, usage)) ?? 0;
      const counters = parseCounters((await readText(root, mount, group, 'memory.stat')) ?? '');
      const cacheBytes = cache.reduce((sum, name) => sum + (counters[name] ?? 0), 0);
      const freeBytes = Math.max(0, limitBytes - Math.max(0, usedBytes - cacheBytes));
      return [{ totalMiB: toMiB(limitBytes), freeMiB: toMiB(freeBytes) }];
    }),
  );
  return (await Promise.all(readings)).flat();
}

function withAncestors(group: string | undefined): string[] {
  if (!group?.startsWith('/')) return [];
  return group === '/' ? [group] : [group, ...withAncestors(posix.dirname(group))];
}
