import type { TicketGate } from '@orchestrator/common';
import { type ActionOf, OrchestratorError, parseInput, type Shares } from '@orchestrator/proto';
import * as z from 'zod';
import { send } from '../adapters/http.ts';
import { type AgentTool, declare, resultLength, type ToolResult, type ToolUse } from './tool.ts';

const mostResults = 8;
const searchPatienceMs = 30_000;

const searchInput = z.object({ query: z.string().trim().min(1).max(500) });
const fetchInput = z.object({
  url: z.string().trim().min(1).max(2000),
  start: z.coerce.number<number>().int().min(0).optional().describe('To read on in a long page.'),
});
const searchAnswer = z.object({
  results: z.array(z.object({ url: z.string(), title: z.string().nullish(), content: z.string().nullish() })),
});

export const fetchToolName = 'fetch_page';

type Settings = Shares['router']['research'];

export interface Research extends Settings {
  gate: TicketGate;
  /** What the user wrote. An address in it was not composed by a model. */
  message: string;
  hasReadPrivate: () => Promise<boolean>;
}

export function addressesIn(text: string): string[] {
  return (text.match(/https?:\/\/[^\s"'`<>\]]+/g) ?? []).map((url) =>
    url.replace(url.includes('(') ? /[.,;:!?*]+$/ : /[.,;:!?*)]+$/, ''),
  );
}

export function researchTools({ searchUrl, privateHosts, gate, message, hasReadPrivate }: Research): AgentTool[] {
  /** A query or an address can carry out what the model has read. */
  async function outward(
    wanted: ActionOf<'web'>,
    isComposed: boolean,
    use: ToolUse,
    act: () => Promise<ToolResult>,
  ): ReturnType<ReturnType<AgentTool['prepare']>> {
    if (!isComposed || !(await hasReadPrivate())) return act();
    return use.permitted(wanted, (action, ticket) => {
      gate.redeem(ticket, action);
      return act();
    });
  }
  const fetchPage: AgentTool = {
    declaration: declare(fetchToolName, 'Read a web page as text.', fetchInput),
    isPrivate: false,
    prepare(given) {
      const { url: address, start = 0 } = parseInput({ name: fetchToolName, input: fetchInput }, given);
      return (use) =>
        outward(
          { kind: 'web', by: 'fetch', text: address },
          ![...addressesIn(message), ...use.sources].includes(address),
          use,
          async () => {
            const { readPage } = await import('./web-page.ts');
            const { url, text, isPrivate } = await readPage(address, privateHosts, use.signal);
            const end = start + resultLength;
            const more = text.length > end ? `\n[There is more. Fetch it with start ${String(end)}.]` : '';
            return {
              text: `Source: ${url}\n\n${text.slice(start, end).toWellFormed()}${more}`,
              sources: [address],
              isPrivate,
            };
          },
        );
    },
  };
  if (!searchUrl) return [fetchPage];
  const webSearch: AgentTool = {
    declaration: declare('web_search', 'Search the web.', searchInput),
    isPrivate: false,
    prepare(given) {
      const { query } = parseInput({ name: 'web_search', input: searchInput }, given);
      return (use) =>
        outward({ kind: 'web', by: 'search', text: query }, true, use, () => searchWeb(searchUrl, query, use.signal));
    },
  };
  return [webSearch, fetchPage];
}

/** SearXNG's JSON API. */
export async function searchWeb(searchUrl: string, query: string, stop: AbortSignal): Promise<ToolResult> {
  const url = `${searchUrl.replace(/(\/search)?\/*$/, '')}/search?${new URLSearchParams({ q: query, format: 'json' }).toString()}`;
  const answer = await send(url, { signal: AbortSignal.any([stop, AbortSignal.timeout(searchPatienceMs)]) })
    .then(({ body }) => body.json())
    .catch(() => undefined);
  const results = searchAnswer.safeParse(answer).data?.results.slice(0, mostResults);
  if (!results)
    throw new OrchestratorError(
      'backend_failed',
      'The search server gave no results in JSON.',
      "The owner should check research.searchUrl, and that `json` is among SearXNG's search.formats.",
    );
  return {
    text:
      results
        .map(({ url: source, title, content }) =>
          `${title ?? ''}\nSource: ${source}\n${content?.slice(0, 600).toWellFormed() ?? ''}`.trim(),
        )
        .join('\n\n') || 'Nothing was found.',
    sources: results.map(({ url: source }) => source),
  };
}
