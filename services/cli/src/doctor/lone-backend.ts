import type { Layout } from '@orchestrator/common/disk';
import { type BackendSettings, OrchestratorError } from '@orchestrator/proto';
import { Backend } from '@orchestrator/router/backend';

/** Those that engine-manager runs, which alone knows their state. */
export function needsStack({ onDemand, type }: BackendSettings): boolean {
  return onDemand === true || type === 'claude-cli';
}

/** A backend as the router sees it, with no stack behind it. */
export function loneBackend(settings: BackendSettings, layout: Layout): Backend {
  return new Backend(settings, {
    dataDir: layout.serviceDir('router'),
    get bus(): never {
      throw new OrchestratorError(
        'unavailable',
        `${settings.id} needs the stack.`,
        `Start it with ${layout.command('start')}.`,
      );
    },
  });
}
