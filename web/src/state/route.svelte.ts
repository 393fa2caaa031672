const threadHash = /^#\/chat\/([\w-]+)$/;

export const newChatHref = '#/';

export function threadHref(id: string): string {
  return `#/chat/${id}`;
}

/** The open thread, as the address has it. */
class Route {
  threadId = $state<string>();

  constructor() {
    const read = (): void => {
      this.threadId = threadHash.exec(location.hash)?.[1];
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
