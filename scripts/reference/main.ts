// Writes docs/reference/ from proto/. With `--check` it writes nothing, and fails if a page is stale.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { apiPage } from './api-page.ts';
import { configPage } from './config-page.ts';

const folder = join(import.meta.dirname, '..', '..', 'docs', 'reference');
const notice = '<!-- `npm run docs` writes this page from proto/. Make changes there. -->';

for (const [name, blocks] of Object.entries({ 'api.md': apiPage(), 'config.md': configPage() })) {
  const file = join(folder, name);
  const text = `${[notice, ...blocks].filter(Boolean).join('\n\n')}\n`;
  if (existsSync(file) && readFileSync(file, 'utf8').replaceAll('\r\n', '\n') === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`docs/reference/${name} is stale. Run \`npm run docs\`.`);
    process.exitCode = 1;
  } else {
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, text);
    console.log(`Wrote docs/reference/${name}`);
  }
}
