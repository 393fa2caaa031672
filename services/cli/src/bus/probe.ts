import { connect } from '@nats-io/transport-node';
import { connectionOptions, type Layout } from '@orchestrator/common/disk';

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
