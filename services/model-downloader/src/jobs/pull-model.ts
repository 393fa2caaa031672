import { createInterface } from 'node:readline';
import { errorCode } from '@orchestrator/common/disk';
import { type ActionOf, OrchestratorError } from '@orchestrator/proto';
import { totalBytes } from '../store/group-models.ts';
import type { Transfer } from '../transfer/fetch-file.ts';
import { downloading } from '../transfer/progress.ts';

/** Ollama says nothing while it verifies a large model. */
const silenceMs = 30 * 60_000;

interface PullLine {
  status?: string;
  error?: string;
  digest?: string;
  total?: number;
  completed?: number;
}

/** Ollama keeps the partial layers itself, and carries on from them when it is asked again. */
export async function pullModel(action: ActionOf<'pull'>, { signal, progress }: Transfer): Promise<void> {
  const layers = new Map<string, { bytes: number; completed: number }>();
  for await (const { status, error, digest, total = 0, completed = 0 } of pullLines(action, signal)) {
    if (error)
      throw new OrchestratorError(
        'backend_failed',
        `Ollama could not pull ${action.model}: ${error}`,
        'Check the name at ollama.com/library, then try again.',
      );
    if (status === 'success') return;
    progress.message = digest ? downloading : `Ollama is ${status ?? 'working'}`;
    if (!digest) continue;
    progress.has(digest, completed, Math.max(0, completed - (layers.get(digest)?.completed ?? completed)));
    layers.set(digest, { bytes: total, completed });
    progress.totalBytes = totalBytes([...layers.values()]);
  }
  throw interrupted(action, 'it ended its answer early');
}

async function* pullLines(action: ActionOf<'pull'>, signal: AbortSignal): AsyncGenerator<PullLine> {
  const { request } = await import('undici');
  try {
    const { body } = await request(new URL('/api/pull', action.origin), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ model: action.model }),
      bodyTimeout: silenceMs,
      signal,
    });
    body.on('error', () => undefined);
    for await (const line of createInterface({ input: body })) if (line) yield JSON.parse(line) as PullLine;
  } catch (error) {
    throw interrupted(action, error instanceof SyntaxError ? 'its answer is not JSON' : String(errorCode(error)));
  }
}

function interrupted({ model, origin }: ActionOf<'pull'>, reason: string): OrchestratorError {
  return new OrchestratorError(
    'unavailable',
    `Ollama at ${origin} did not finish pulling ${model} (${reason}).`,
    'Check that Ollama is running, then resume the download.',
  );
}
