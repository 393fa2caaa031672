import type { Accelerator, EngineKind, ProcessState } from '@orchestrator/proto';

/** One engine's command line, for the host or for a container. */
export interface Launch {
  engine: EngineKind;
  args: string[];
  env: Record<string, string>;
  /** With each one's place among its vendor's cards. */
  cards: (Accelerator & { ordinal: number })[];
  container?: {
    image: string;
    /** Unset, the image's own. */
    entrypoint?: string[] | undefined;
    /** Shown read-only, under the same path. */
    weightsDir?: string | undefined;
    /** A volume that outlives the container. */
    keeps?: string | undefined;
    /** It gets a network of its own, with this port published on loopback. Otherwise it shares the host's. */
    publishedPort?: number | undefined;
  };
}

export interface Runner {
  launch(id: string, launch: Launch): Promise<void>;
  inspect(id: string, withLog: boolean): Promise<ProcessState>;
  /** Ends all that it started, and forgets it. Safe to repeat. */
  stop(id: string): Promise<void>;
}

/** Shows an engine its cards and no others. */
export function cardVariables(cards: Launch['cards']): Record<string, string> {
  const ids = cards.map(({ deviceId }) => deviceId).join();
  switch (cards[0]?.vendor) {
    case 'nvidia':
      // By number, since some versions of vLLM take no UUID. nvidia-smi counts in the order of the bus.
      return { CUDA_DEVICE_ORDER: 'PCI_BUS_ID', CUDA_VISIBLE_DEVICES: cards.map(({ ordinal }) => ordinal).join() };
    case 'amd':
      return { HIP_VISIBLE_DEVICES: cards.map(({ ordinal }) => ordinal).join() };
    case 'intel':
      return { ZE_FLAT_DEVICE_HIERARCHY: 'FLAT', ZE_AFFINITY_MASK: ids };
    default:
      return {};
  }
}
