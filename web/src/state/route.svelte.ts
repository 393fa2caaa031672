import { pageList, type PageName } from '../pages.ts';

const threadHash = /^#\/chat\/([\w-]+)$/;
const runHash = /^#\/runs\/([\w-]+)$/;

export const newChatHref = '#/';

export function pageHref(page: PageName): string {
  return `#/${page}`;
}

export function threadHref(id: string): string {
  return `#/chat/${id}`;
}

export function runHref(id: string): string {
  return `#/runs/${id}`;
}

/** The Runs page, with this one chosen in its form. */
export function newRunHref(kind: 'specialist' | 'workflow', id: string): string {
  return `${pageHref('runs')}?run=${encodeURIComponent(`${kind} ${id}`)}`;
}

/** The open page and thread, as the address has it. */
class Route {
  page = $state<PageName | 'chat'>('chat');
  threadId = $state<string>();
  runId = $state<string>();
  /** The chat that was open last, to go back to. */
  chatHref = $state(newChatHref);

  constructor() {
    const read = (): void => {
      this.runId = runHash.exec(location.hash)?.[1];
      this.page = this.runId
        ? 'runs'
        : (pageList.find(([page]) => location.hash.split('?')[0] === pageHref(page))?.[0] ?? 'chat');
      this.threadId = threadHash.exec(location.hash)?.[1];
      if (this.page === 'chat') this.chatHref = this.threadId ? threadHref(this.threadId) : newChatHref;
    };
    read();
    addEventListener('hashchange', read);
  }

  open(id: string | undefined): void {
    this.threadId = id;
    location.hash = id ? threadHref(id) : newChatHref;
  }
}

export const route = new Route();
