import { OrchestratorError } from '@orchestrator/proto';

const commitAllowanceMs = 1000;

/** A router can die between storing a message and saying so. Reporting that as a failure would get it sent twice. */
export async function acknowledged<Stored>(
  { deadlineMs }: { deadlineMs: number },
  store: (notAfter: number) => Promise<Stored>,
  find: () => Promise<Stored | null | undefined>,
): Promise<Stored> {
  const notAfter = Date.now() + deadlineMs - commitAllowanceMs;
  try {
    return await store(notAfter);
  } catch (error) {
    if (Date.now() < notAfter) throw error;
    const stored = await find().catch(() => {
      const nextStep = 'Once the router is back, look for the message before you send it again.';
      throw new OrchestratorError('unavailable', 'The router went away as it took the message.', nextStep, false);
    });
    if (!stored) throw error;
    return stored;
  }
}
