// `npm run bench` runs every part. `npm run bench -- <part> [flags]` runs one.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

const parts = [
  'gateways',
  'first-token',
  'streams',
  'operations',
  'debate',
  'teams',
  'gui',
  'files',
  'fit',
  'downloads',
];
const [wanted, ...flags] = process.argv.slice(2);

if (wanted && !parts.includes(wanted)) {
  console.error(`There is no part "${wanted}". Name one of ${parts.join(', ')}, or none for all.`);
  process.exit(2);
}
for (const part of wanted ? [wanted] : parts) {
  const file = join(import.meta.dirname, `${part}.ts`);
  const { status } = spawnSync(process.execPath, ['--no-warnings', file, ...flags], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
