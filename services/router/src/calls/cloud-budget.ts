import { OrchestratorError, type Shares } from '@orchestrator/proto';
import type { UsageLedger } from './usage-ledger.ts';

const dayMs = 86_400_000;
/** Some backends report no tokens, and neither does a reply that is cut off. */
const leastPerCall = 1000;

/** Throws once a guest or client has used the day's share of remote backends. */
export async function requireCloudBudget(
  ledger: UsageLedger,
  caller: string,
  { backends, cloudTokensPerDay }: Shares['router'],
): Promise<void> {
  const used = (await ledger.list(1))
    .filter(
      (usage) =>
        usage.caller === caller &&
        backends.some(({ id, local, discovered }) => id === usage.backend && !local && !discovered),
    )
    .reduce(
      (sum, { calls, promptTokens, completionTokens }) =>
        sum + Math.max(promptTokens + completionTokens, calls * leastPerCall),
      0,
    );
  if (used < cloudTokensPerDay) return;
  throw new OrchestratorError(
    'rate_limited',
    `You have used today's ${String(cloudTokensPerDay)} tokens of remote models.`,
    'Use a local one, or wait until midnight UTC. The owner sets mcp.cloudTokensPerDay.',
  ).with({ retryAfterMs: dayMs - (Date.now() % dayMs) });
}
