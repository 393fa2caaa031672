import { Agent } from 'undici';

/** Reading a long prompt can outlast undici's five-minute defaults; `askModel` has its own limits for that. */
export const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0, connect: { timeout: 10_000 } });
