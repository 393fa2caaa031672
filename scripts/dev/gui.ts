import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { createLogger, createServer, type ProxyOptions } from 'vite';

const checkout = join(import.meta.dirname, '..', '..');

/** Serves the GUI's sources, and passes the rest on to the gateway. Resolves with its origin. */
export async function serveGui(gatewayOrigin: string): Promise<string> {
  // Vite's styles are inline, and it waits for a restart in a worker.
  const nonce = randomUUID();
  const policy = `default-src 'self'; style-src 'self' 'nonce-${nonce}'; worker-src 'self' blob:; frame-ancestors 'none'`;
  const logger = createLogger();
  const server = await createServer({
    root: join(checkout, 'web'),
    clearScreen: false,
    // The gateway is away at every save, which is no news.
    customLogger: { ...logger, error: (text, options) => text.includes('proxy error') || logger.error(text, options) },
    html: { cspNonce: nonce },
    server: {
      host: '127.0.0.1',
      cors: false,
      headers: { 'content-security-policy': policy },
      // By default it would serve all of the checkout, with the keys and chats in it.
      fs: { allow: ['web', 'proto', 'node_modules', 'package.json'].map((path) => join(checkout, path)) },
      // Host and Origin pass as they came, so the gateway judges them as ever.
      proxy: { '^/(api|mcp|v1|health)\\b': { target: gatewayOrigin, configure: hangUpWithGateway } },
    },
  });
  await server.listen();
  return new URL(server.resolvedUrls?.local[0] ?? '').origin;
}

/** The GUI must see a restart as it would without a proxy: as a lost connection. */
const hangUpWithGateway: ProxyOptions['configure'] = (proxy) => {
  proxy.on('error', (_error, _request, response) => response.destroy());
  proxy.on('proxyRes', (answer, _request, response) => answer.on('error', () => response.destroy()));
};
