import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { MIMEType } from 'node:util';
import { MiB, OrchestratorError, product } from '@orchestrator/proto';
import { convert } from 'html-to-text';
import ipaddr from 'ipaddr.js';
import { Agent, request } from 'undici';
import { networkCode } from '../backends/failures.ts';

const most = { redirects: 5, bytes: 4 * MiB, tags: 40_000, ms: 30_000 };

export function isPublic(address: string): boolean {
  const parsed = ipaddr.process(address);
  // Global IPv6 addresses are in 2000::/3. Others may be an IPv4 address in disguise.
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(ipaddr.parseCIDR('2000::/3')));
}

function privateRefusal({ host }: URL): OrchestratorError {
  return new OrchestratorError(
    'forbidden',
    `${host} is a private address.`,
    'The owner can list it in research.privateHosts.',
  );
}

/** The address that is checked is the one connected to, so a name that changes its answer gains nothing. */
function publicLookup(url: URL): LookupFunction {
  return (hostname, options, callback) =>
    lookup(hostname, { ...options, all: true }, (error, addresses) =>
      callback(error ?? (addresses.every(({ address }) => isPublic(address)) ? null : privateRefusal(url)), addresses),
    );
}

function failure(error: string): OrchestratorError {
  return new OrchestratorError('backend_failed', error, 'Try another source.');
}

/** A page as plain text. `privateHosts` are the hosts, with or without a port, that need not be public. */
export async function readPage(
  address: string,
  privateHosts: string[],
  stop: AbortSignal,
): Promise<{ url: string; text: string; isPrivate: boolean }> {
  const signal = AbortSignal.any([stop, AbortSignal.timeout(most.ms)]);
  let url = URL.parse(address);
  for (let redirects = 0; redirects <= most.redirects; redirects++) {
    if (!url || !/^https?:$/.test(url.protocol) || url.username)
      throw new OrchestratorError(
        'forbidden',
        'Only http and https addresses without a login are fetched.',
        'Give one.',
      );
    const { host, hostname } = url;
    const isListed = privateHosts.some((listed) => [host, hostname].includes(listed.toLowerCase()));
    const literal = hostname.replaceAll(/[[\]]/g, '');
    if (!isListed && isIP(literal) && !isPublic(literal)) throw privateRefusal(url);
    const dispatcher = new Agent({
      autoSelectFamily: true,
      maxResponseSize: most.bytes,
      connect: isListed ? {} : { lookup: publicLookup(url) },
    });
    try {
      const { statusCode, headers, body } = await request(url, {
        dispatcher,
        signal,
        headers: { 'user-agent': `${product.name}/${product.version}` },
      });
      body.on('error', () => undefined);
      if (statusCode >= 400) throw failure(`${host} answered HTTP ${String(statusCode)}.`);
      if (statusCode < 300 || !headers.location)
        return {
          url: url.href,
          isPrivate: isListed,
          text: await textOf(url, new MIMEType(String(headers['content-type'] ?? 'text/plain')), body),
        };
      url = URL.parse(String(headers.location), url.href);
    } catch (error) {
      if (error instanceof OrchestratorError) throw error;
      const code = networkCode(error);
      if (code === 'UND_ERR_RES_EXCEEDED_MAX_SIZE')
        throw failure(`The page is over the limit of ${String(most.bytes / MiB)} MiB.`);
      throw failure(
        `${host} could not be read (${signal.aborted ? 'it took too long' : (code ?? 'its answer is not understood')}).`,
      );
    } finally {
      await dispatcher.destroy();
    }
  }
  throw failure('The page redirects too often.');
}

async function textOf({ origin }: URL, type: MIMEType, body: { bytes(): Promise<Uint8Array> }): Promise<string> {
  if (!/^text\/|json|xml/.test(type.essence)) throw failure(`The page is ${type.essence}, and not text.`);
  const text = new TextDecoder(type.params.get('charset') ?? undefined).decode(await body.bytes());
  if (!type.subtype.includes('html')) return text;
  // Deep nesting costs the parser quadratic time, and laying out tables or indents can take any amount of memory.
  const cut = text.matchAll(/</g).drop(most.tags).next().value?.index;
  return convert(text.slice(0, cut), {
    wordwrap: false,
    limits: { maxDepth: 200 },
    selectors: [
      { selector: 'a', options: { baseUrl: origin, hideLinkHrefIfSameAsText: true } },
      ...['table', 'tr', 'ul', 'ol', 'li', 'blockquote'].map((selector) => ({
        selector,
        format: 'block',
        options: { leadingLineBreaks: 1, trailingLineBreaks: 1 },
      })),
      ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { suffix: ' | ' } })),
      ...['img', 'nav', 'svg', 'footer'].map((selector) => ({ selector, format: 'skip' })),
    ],
  });
}
