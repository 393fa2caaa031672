import { OrchestratorError } from '@orchestrator/proto';

const loopbackNames = ['localhost', '127.0.0.1', '[::1]'];

/**
 * Keeps web pages out. The Host check defeats DNS rebinding; the Origin check refuses every other page,
 * including those of other programs on this machine. Any port may be in Host, so that a forwarded port works.
 */
export function requireSameSite(
  host: string | undefined,
  origin: string | undefined,
  lanName: string | undefined,
): void {
  const siteOf = (authority = ''): string | undefined => {
    const [, name = '', port = ''] = /^(.*?)(:\d+)?$/.exec(authority.toLowerCase()) ?? [];
    return loopbackNames.includes(name) ? `loopback${port}` : name === lanName ? `lan${port}` : undefined;
  };
  const ours = siteOf(host);
  if (!ours)
    throw new OrchestratorError(
      'forbidden',
      'The Host header does not name this computer.',
      'Use the URL printed at start.',
    );
  if (origin !== undefined && !(origin.startsWith('http://') && siteOf(origin.slice('http://'.length)) === ours))
    throw new OrchestratorError(
      'forbidden',
      'Requests from other web pages are refused.',
      'Use the URL printed at start.',
    );
}
