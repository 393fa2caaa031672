import { once } from 'node:events';
import { createServer } from 'node:net';
import { errorCode } from '@orchestrator/common/disk';
import { listenHostIn } from '@orchestrator/gateway/settings';
import { OrchestratorError } from '@orchestrator/proto';
import { portVariable, type Setup } from '../setup.ts';
import { originOf } from '../state/stack-lock.ts';

export function requireListenHost({ variables, doors }: Setup): void {
  const { fault } = listenHostIn(variables, doors.mcpOnly) ?? {};
  if (fault)
    throw new OrchestratorError('invalid_input', fault, 'Correct it, or unset it to listen on loopback alone.');
}

/** Says who has the port, before anything is started. */
export async function requireFreePort({ port, mcpOnly }: Setup['doors']): Promise<void> {
  const otherPort = `set ${portVariable(mcpOnly)} to another port.`;
  const probe = createServer().listen(port, '127.0.0.1');
  try {
    await once(probe, 'listening');
    await once(probe.close(), 'close');
  } catch (error) {
    if (errorCode(error) !== 'EADDRINUSE') {
      throw new OrchestratorError(
        'forbidden',
        `Port ${String(port)} cannot be opened (${String(errorCode(error))}).`,
        `To go on, ${otherPort}`,
      );
    }
    const holder = (await isOrchestrator(port)) ? 'another Agent Orchestrator' : 'another program';
    throw new OrchestratorError(
      'conflict',
      `Port ${String(port)} is in use by ${holder}.`,
      `Stop that, or ${otherPort}`,
    );
  }
}

function isOrchestrator(port: number): Promise<boolean> {
  return fetch(`${originOf(port)}/mcp/health`, { redirect: 'manual', signal: AbortSignal.timeout(2000) })
    .then(async (response) => (await response.text()).startsWith('{"ok":'))
    .catch(() => false);
}
