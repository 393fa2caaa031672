import { type Bus, readStream } from '@orchestrator/common';
import { type ModelAddress, streams } from '@orchestrator/proto';
import type { OnWait } from './patience.ts';

/** Has engine-manager load a model if need be, and keep it until `release`. Undefined if `signal` aborts first. */
export async function leaseModel(
  bus: Bus,
  backend: string,
  signal: AbortSignal,
  onWait?: OnWait,
): Promise<{ address: ModelAddress; release: () => void } | undefined> {
  const batches = readStream(bus, streams.useModel, { backend }, { signal });
  const release = (): void => void batches.return(undefined);
  let waited = false;
  try {
    // Not `for await`, since leaving that loop would end the lease.
    for (let batch = await batches.next(); !batch.done; batch = await batches.next()) {
      const address = batch.value.find((item) => 'baseUrl' in item);
      if (address && waited) onWait?.(undefined);
      if (address) return { address, release };
      if (!waited) onWait?.('loading');
      waited = true;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return undefined;
}
