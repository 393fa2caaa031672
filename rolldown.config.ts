import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { defineConfig } from 'rolldown';

/** Optional peers that Nest and others load on demand, for features that we do not use. */
const unusedPeers = [
  /^@nestjs\/(websockets|platform-express)/,
  /^class-(validator|transformer)/,
  /^(kafkajs|mqtt|ioredis|amqplib|amqp-connection-manager|cpu-features)$/,
  /^@fastify\/(view|multipart|cookie)$/,
  /\.node$/,
];

export default defineConfig({
  input: { cli: 'services/cli/src/main.ts', index: 'scripts/folder-mode.js' },
  platform: 'node',
  tsconfig: 'tsconfig.json',
  external: ['better-sqlite3', '@vscode/ripgrep', ...unusedPeers],
  // Nest names providers by their classes.
  output: {
    dir: 'dist',
    format: 'esm',
    keepNames: true,
    // V8 keeps the source in memory, comments too, and at two bytes a character if any one needs that.
    charset: 'ascii',
    comments: { legal: true, annotation: false, jsdoc: false },
    chunkFileNames: 'chunks/[name]-[hash].js',
  },
  // It would otherwise be left to fail when the product runs.
  onLog: (level, log, handle) => handle(log.code === 'UNRESOLVED_IMPORT' ? 'error' : level, log),
  plugins: [
    {
      name: 'migrations',
      renderStart({ dir = 'dist' }): void {
        for (const stale of ['chunks', 'migrations']) rmSync(`${dir}/${stale}`, { recursive: true, force: true });
      },
      writeBundle({ dir = 'dist' }): void {
        for (const service of ['gateway', 'router', 'fs-writer', 'model-downloader', 'engine-manager'])
          cpSync(`services/${service}/prisma/migrations`, `${dir}/migrations/${service}`, { recursive: true });
      },
    },
    {
      // `npm pack` takes the sources only while there is no build: a copy with `services/` counts as a checkout.
      name: 'leave-sources-out',
      writeBundle(): void {
        for (const folder of ['proto/src', 'services', 'web/src']) writeFileSync(`${folder}/.npmignore`, '*\n');
      },
    },
  ],
});
