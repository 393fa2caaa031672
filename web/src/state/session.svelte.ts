import { Client } from '@orchestrator/proto';

const storageKey = 'orchestrator.gui.token';

/** The owner's token. It is kept in localStorage, because a cookie would also go to every other port on this machine. */
class Session {
  token = $state(localStorage.getItem(storageKey));
  /** The gateway refused the last token. */
  refused = $state(false);
  readonly client = $derived(new Client(location.origin, this.token ?? ''));

  /** Takes the token out of the address bar, where it would be bookmarked and seen. */
  signInFromAddress(): void {
    const token = tokenIn(location.href);
    if (!token) return;
    this.signIn(token);
    history.replaceState(null, '', location.pathname + location.hash);
  }

  signIn(tokenOrUrl: string): void {
    const token = tokenIn(tokenOrUrl) ?? tokenOrUrl.trim();
    // Anything else cannot be put in a header.
    this.refused = !/^[ -~]+$/.test(token);
    if (this.refused) return;
    this.token = token;
  }

  /** A token is kept only once it has worked, so that a wrong link cannot sign the browser out. */
  accept(): void {
    if (this.token) localStorage.setItem(storageKey, this.token);
  }

  refuse(): void {
    if (localStorage.getItem(storageKey) === this.token) localStorage.removeItem(storageKey);
    this.token = localStorage.getItem(storageKey);
    this.refused = true;
  }
}

function tokenIn(url: string): string | undefined {
  return URL.parse(url)?.searchParams.get('token') ?? undefined;
}

export const session = new Session();
