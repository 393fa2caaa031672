import type { Fit, Model, ModelMetadata, Serving, Vendor } from '@orchestrator/proto';
import type { Launch } from '../runners/runner.ts';

/** All that is settled before an engine's program is run. */
export interface Setting {
  serving: Serving;
  weights: Model | undefined;
  metadata: ModelMetadata | undefined;
  fit: Fit | undefined;
  cards: Launch['cards'];
  /** Loopback, unless the container has a network of its own. */
  bind: string;
  port: number;
  apiKey: string;
  /** Unset on the host. */
  image: string | undefined;
}

/** How one engine's server is run. */
export interface Recipe {
  healthPath: string;
  takesKey: boolean;
  /** Tried first, because other programs look for the engine there. */
  usualPort?: number;
  /** It opens ports that cannot be bound to loopback, so its container must not share the host's network. */
  needsOwnNetwork?: true;
  image?(vendor: Vendor | undefined): string;
  command(
    setting: Setting,
  ): Pick<Launch, 'args' | 'env'> & Pick<NonNullable<Launch['container']>, 'entrypoint' | 'keeps'>;
}
