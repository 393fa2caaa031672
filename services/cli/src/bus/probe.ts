import { connect } from '@nats-io/transport-node';
import { connectionOptions, type Layout } from '@orchestrator/common/disk';
import { OrchestratorError } from '@orchestrator/proto';

/** Whether this stack's own bus is up: another program on its port would not accept the password. */
export async function busAnswers(layout: Layout): Promise<boolean> {
  try {
    const connection = await connect({ ...connectionOptions(layout, 'gateway'), reconnect: false, timeout: 1000 });
    const checksPasswords = connection.info?.auth_required === true;
    await connection.close();
    return checksPasswords;
  } catch {
    return false;
  }
}

/** For when no launcher runs, so that a bus which answers must be compose's. */
export async function requireNoContainers(layout: Layout): Promise<void> {
  if (await busAnswers(layout)) {
    throw new OrchestratorError(
      'conflict',
      'Containers of this stack are still running.',
      'Stop them with `docker compose down`.',
    );
  }
}
