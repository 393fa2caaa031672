import { textOf } from '@orchestrator/proto';
import { addressesIn, fetchToolName } from '../tools/research.ts';
import type { Exchange } from './transcript.ts';

const mostNamed = 20;

/** For an answer that drew on the web: which pages were really read, and which citations no tool ever showed. */
export function noteOnSources(answer: string, exchanges: readonly Exchange[]): string | undefined {
  if (!exchanges.some(({ sources }) => sources)) return undefined;
  const read = exchanges.flatMap(({ activity, sources = [] }) => (activity?.tool === fetchToolName ? sources : []));
  const results = exchanges.flatMap(({ message, sources = [] }) =>
    message.role === 'tool' ? [textOf(message), ...sources] : [],
  );
  const unseen = addressesIn(answer).filter(
    (url) => !results.some((text) => text.includes(url.replace(/\/?(#.*|\)*)$/, ''))),
  );
  const line = (label: string, urls: string[]): string[] =>
    urls.length > 0 ? [`${label}: ${[...new Set(urls)].slice(0, mostNamed).join(', ')}`] : [];
  return [...line('Pages read', read), ...line('Cited, but never seen', unseen)].join('\n');
}
