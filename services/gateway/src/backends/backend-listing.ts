import { Injectable } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import { type BackendDetails, foldName, OrchestratorError, owner, procedures } from '@orchestrator/proto';
import { Logos } from '../late/logos.ts';
import { Settings } from '../settings/settings.ts';
import { BackendKeys } from './backend-keys.ts';

/** The router's view of the backends, with what only the gateway knows: keys and logos. */
@Injectable()
export class BackendListing {
  constructor(
    private readonly bus: Bus,
    private readonly keys: BackendKeys,
    private readonly logos: Logos,
    private readonly settings: Settings,
  ) {}

  async all(afterChange = false): Promise<BackendDetails[]> {
    const { backends } = await this.bus.call(procedures.catalog, { afterChange }, { caller: owner });
    const logoOf = await this.logos.lookup();
    return backends.map((status) => {
      const settings = this.settings.shares.router.backends.find(({ id }) => id === status.id);
      return { ...status, ...logoOf(status.id), key: settings && this.keys.describe(settings) };
    });
  }

  async one(id: string, afterChange = false): Promise<BackendDetails> {
    return backendNamed(await this.all(afterChange), id);
  }
}

export function backendNamed<Backend extends { id: string }>(backends: Backend[], name: string): Backend {
  const found = backends.find(({ id }) => id === name) ?? backends.find(({ id }) => foldName(id) === foldName(name));
  if (found) return found;
  throw new OrchestratorError(
    'not_found',
    `There is no backend "${name}".`,
    backends.length > 0 ? `Use one of: ${backends.map(({ id }) => id).join(', ')}.` : 'Add one first.',
  );
}
