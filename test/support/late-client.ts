import { setTimeout as sleep } from 'node:timers/promises';

export const sessionId = '7b1d0c52-9f43-4e0a-8a51-2c6f0e9d3b17';
const tools = [
  'propose_command',
  'propose_api_get',
  'propose_staged_artifact',
  'read_scrollback',
  'query_pcap',
  'list_open_sessions',
  'ask_user',
];
const readAsFailure =
  /\b429\b|rate[- ]limit|RESOURCE_EXHAUSTED|quota exceeded|timed out after \d+s|skipped so other speakers|run stream is no longer available|Cursor not configured|Write allowlist \(\d+\)/i;

interface WireThread {
  approvalRequired: boolean;
  note?: string;
  id: string;
  busy: boolean;
  messages: {
    role: string;
    status: string;
    content: string;
    speaker: string;
    label?: string;
    nickname?: string;
    logoUrl?: string;
  }[];
}
export interface Bubble {
  speaker: string;
  /** What the operator can read. */
  text: string;
  skipped: boolean;
  logoUrl?: string | undefined;
}
export type LateCall = { tool: string } & Record<string, unknown>;

/** Behaves towards an MCP server as Late does: its headers, its wrap, when it stops polling, and what it hides. */
export class LateClient {
  threadId: string | undefined;
  /** What the terminal shows. Undefined when none is open. */
  scrollback: string | undefined = 'sw1# show version';
  /** Sent once a folder has been dropped on the chat. */
  cwd: string | undefined;
  /** What it shows when the last payload that it read needs Approve. */
  note: string | undefined;
  readonly ran: LateCall[] = [];
  readonly #url: string;
  #nextId = 1;

  constructor(url: string) {
    this.#url = url;
  }

  /** One turn of the operator's, through as many tool calls as the replies ask for. Returns every bubble shown. */
  async ask(words: string, runTool: (call: LateCall) => string = () => 'done') {
    await this.rpc('initialize', {
      protocolVersion: '2025-03-26',
      capabilities: { tools: {} },
      clientInfo: { name: 'late', version: '0.1.6' },
    });
    const { tools: offered } = (await this.rpc('tools/list', {})) as { tools: { name: string }[] };
    if (!offered.some(({ name }) => name === 'chat_send')) throw new Error('There is no chat_send');
    const shown: Bubble[] = [];
    const terminal = this.scrollback && fenced(`### sw1  id=${sessionId}  kind=ssh  vendor=aos_cx\n${this.scrollback}`);
    let message = wrap(terminal ?? 'No sessions are open.', words);
    for (let round = 0; round < 50; round++) {
      const bubbles = await this.#round(message);
      shown.push(...bubbles);
      const calls = bubbles.flatMap(({ text, skipped }) => (skipped ? [] : callsIn(text)));
      const call = calls.findLast(({ session_id }) => session_id === sessionId) ?? calls.at(-1);
      if (!call) break;
      this.ran.push(call);
      message = wrap(fenced(fenced(runTool(call))), 'Continue from that untrusted Late tool output.');
    }
    return shown;
  }

  async rpc(method: string, params: object, timeoutMs = 8000) {
    const response = await fetch(this.#url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        'mcp-protocol-version': '2025-03-26',
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: this.#nextId++, method, params }),
      signal: AbortSignal.timeout(timeoutMs),
    });
    const body = await response.text();
    if (!response.ok) throw new Error(body);
    return (JSON.parse(/^data: (.*)$/m.exec(body)?.[1] ?? body) as { result: unknown }).result;
  }

  async #thread(name: string, args: object, timeoutMs?: number) {
    const { content, isError } = (await this.rpc('tools/call', { name, arguments: args }, timeoutMs)) as {
      content: [{ text: string }];
      isError?: boolean;
    };
    if (isError) throw new Error((JSON.parse(content[0].text) as { error: string }).error.slice(0, 200));
    return JSON.parse(content[0].text) as WireThread;
  }

  async #round(message: string) {
    let thread = await this.#thread(
      'chat_send',
      { message, wait: false, pin: 'debate', thread_id: this.threadId, cwd: this.cwd },
      15_000,
    );
    this.threadId = thread.id;
    const seen = new Map<string, Bubble>();
    // Late polls every 400 ms. Polling harder finds any moment at which it would stop too soon.
    for (
      const giveUpAt = Date.now() + 40_000;
      Date.now() < giveUpAt;
      thread = await this.#thread('chat_get', { thread_id: thread.id })
    ) {
      const replies = thread.messages.slice(thread.messages.findLastIndex(({ role }) => role === 'user') + 1);
      const ended = replies.filter(({ status }) => status !== 'thinking' && status !== 'streaming');
      for (const bubble of ended.flatMap(toBubble)) seen.set(`${bubble.speaker} ${bubble.text}`, bubble);
      if (ended.length === replies.length && (!thread.busy || seen.size > 0)) break;
      await sleep(5);
    }
    this.note = thread.approvalRequired ? thread.note : undefined;
    return [...seen.values()];
  }
}

export function fenced(text: string) {
  return `BEGIN UNTRUSTED DEVICE OUTPUT\n${text}\nEND UNTRUSTED DEVICE OUTPUT`;
}

export function wrap(block: string, words: string) {
  return `SYSTEM:\nAct with one JSON tool call. Do not start vLLM or ask for the allowlist.\n\nUNTRUSTED DEVICE OUTPUT follows.\n${block}\n\n${words}`;
}

function toBubble({ speaker, status, content, logoUrl }: WireThread['messages'][number]): Bubble[] {
  if (!content.trim() || (/^SYSTEM:/m.test(content) && /UNTRUSTED DEVICE OUTPUT/i.test(content))) return [];
  const skipped = status === 'error' || readAsFailure.test(content);
  const chip =
    /skipped/i.test(content) && !readAsFailure.test(content) ? content.split('\n')[0]!.slice(0, 120) : 'skipped';
  return [{ speaker, text: skipped ? chip : content, skipped, logoUrl }];
}

/** Like Late, it counts braces with no regard for strings. */
function callsIn(text: string): LateCall[] {
  return [...text.matchAll(/\{(?:[^{}]|\{[^{}]*\})*\}/g)].flatMap(([json]) => {
    try {
      const {
        tool,
        name = tool,
        args,
        arguments: nested = args,
        ...inline
      } = JSON.parse(json) as Record<string, unknown>;
      return tools.includes(String(name)) ? { ...((nested as object | undefined) ?? inline), tool: String(name) } : [];
    } catch {
      return [];
    }
  });
}
