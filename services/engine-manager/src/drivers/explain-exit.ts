import { stripVTControlCharacters } from 'node:util';
import { OrchestratorError, type ProcessState } from '@orchestrator/proto';

const smaller = 'Choose a shorter context or a smaller quantisation, or close other programs.';

const causes: [sign: RegExp, cause: string, nextStep: string][] = [
  [
    /out of (device )?memory|failed to allocate|unable to allocate|available KV cache memory|No available memory|less than desired GPU memory/i,
    'it ran out of memory',
    smaller,
  ],
  [/address already in use|couldn't bind/i, 'another program took its port', 'Start it again.'],
  [
    /unknown model architecture|architectures? .* not supported|does not recognize this architecture|unsupported architecture/i,
    'this version does not know the architecture',
    'Update the engine, or pick another model.',
  ],
  [
    /trust_remote_code/,
    "the model needs its repository's own code",
    'If you trust it, start it with trust_remote_code.',
  ],
  [
    /invalid magic|not within the file bounds|corrupted|HeaderTooLarge/i,
    'the weights are damaged',
    'Get the file again.',
  ],
  [
    /error while loading shared libraries|GLIBC_[\d.]+' not found/,
    'a library that it needs is missing',
    'Install that library, or run it in a container.',
  ],
  [/(invalid|unrecognized|unknown) arguments?/i, 'this version lacks an option that we need', 'Update the engine.'],
];

/** Why an engine ended, from its log. */
export function explainExit(
  title: string,
  { log, exitCode }: Pick<ProcessState, 'log' | 'exitCode'>,
): OrchestratorError {
  const lines = stripVTControlCharacters(log.slice(-64_000))
    .split('\n')
    .map((line) =>
      line
        .replace(/^[\d.]+ [A-Z] /, '')
        .trim()
        .slice(0, 400),
    )
    .filter(Boolean);
  // vLLM prints its settings, `trust_remote_code` among them, on every start.
  const complaints = lines.filter(
    (line) =>
      /error|fail|couldn't|unable|invalid|unknown|unrecognized|not found|out of memory/i.test(line) &&
      !/\bINFO\b/.test(line),
  );
  const failure = (why: string, nextStep: string): OrchestratorError =>
    new OrchestratorError('backend_failed', `${title} ended: ${why}`, nextStep);
  for (const [sign, cause, nextStep] of causes) {
    const line = complaints.find((text) => sign.test(text));
    if (line) return failure(`${cause} (${line}).`, nextStep);
  }
  if (exitCode === 137) return failure('it was killed, most likely for want of memory.', smaller);
  return failure(complaints.at(-1) ?? `its exit code was ${String(exitCode ?? 'lost')}.`, 'Its log has more.');
}
