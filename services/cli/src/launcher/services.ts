import {
  createLogger,
  type Logger,
  readOwnerToken,
  type RunningService,
  ServiceContext,
  startTracing,
  stopTracing,
} from '@orchestrator/common';
import { product, type ServiceName } from '@orchestrator/proto';
import type { Setup } from '../setup.ts';
import { originOf } from '../state/stack-lock.ts';

const stopDeadlineMs = 8000;

const workers = {
  router: () => import('@orchestrator/router'),
  'engine-manager': () => import('@orchestrator/engine-manager'),
  'model-downloader': () => import('@orchestrator/model-downloader'),
  'fs-writer': () => import('@orchestrator/fs-writer'),
};

/** Also starts the traces, which `exitOnSignal` ends. Once for each process. */
export async function openLog({ variables }: Setup): Promise<Logger> {
  const log = await createLogger(variables.AGENT_ORCHESTRATOR_LOG_LEVEL);
  await startTracing(variables, log);
  return log;
}

export interface Launched extends RunningService {
  lanOrigin?: string | undefined;
}

/** The one way that a service starts, alone in a container or beside the others. */
export async function launchService(name: ServiceName, setup: Setup, log: Logger): Promise<Launched> {
  const context = new ServiceContext(name, setup.layout, log);
  if (name !== 'gateway') return (await workers[name]()).start(context);
  const { start, GatewayOptions } = await import('@orchestrator/gateway');
  const options = new GatewayOptions(setup.doors, setup.shell);
  return { ...(await start(context, options)), lanOrigin: options.lanOriginAtStart };
}

export function printWelcome({ layout, doors }: Setup, { lanOrigin }: Launched): void {
  const origin = originOf(doors.port);
  const token = encodeURIComponent(readOwnerToken(layout));
  const gui = doors.mcpOnly ? '' : `  GUI  ${origin}/?token=${token}\n`;
  const lan = lanOrigin ? `  LAN  ${lanOrigin}/mcp\n` : '';
  console.log(`\n${product.title} is running.\n\n${gui}  MCP  ${origin}/mcp\n${lan}`);
}

/**
 * Runs `cleanUp` once, on the first signal, then exits. npm passes on a Ctrl-C that the terminal has also sent.
 * `disconnect` is the end of a bridge that started us. Returns a function that does the same.
 */
export function exitOnSignal(cleanUp: () => Promise<void>): () => void {
  let stopping = false;
  const exit = (): void => {
    if (stopping) return;
    stopping = true;
    setTimeout(() => process.exit(1), stopDeadlineMs);
    void cleanUp()
      .finally(stopTracing)
      .finally(() => process.exit(0));
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) process.on(signal, exit);
  if (process.send && !process.connected) exit();
  return exit;
}
