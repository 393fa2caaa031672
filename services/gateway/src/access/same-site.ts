import { OrchestratorError } from '@orchestrator/proto';

const loopbackHost = /^(?:localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/**
 * Keeps web pages out. The Host check defeats DNS rebinding; the Origin check refuses every other page,
 * including those of other programs on this machine. Any port may be in Host, so that a forwarded port works.
 */
export function requireSameSite(host: string | undefined, origin: string | undefined): void {
  const ours = loopbackHost.exec(host ?? '');
  if (!ours) {
    throw new OrchestratorError(
      'forbidden',
      'The Host header does not name this computer.',
      'Use the URL printed at start.',
    );
  }
  if (origin === undefined) return;
  const theirs = origin.startsWith('http://') ? loopbackHost.exec(origin.slice('http://'.length)) : null;
  if (!theirs || theirs[1] !== ours[1]) {
    throw new OrchestratorError(
      'forbidden',
      'Requests from other web pages are refused.',
      'Use the URL printed at start.',
    );
  }
}
