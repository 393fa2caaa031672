import { chmodSync, cpSync, globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { product } from '@orchestrator/proto';
import { createSync } from 'tar';
import { writeFiles } from './files.ts';
import { repository } from './stack.ts';

export const copyName = (version: string) => `${product.name}-${version}-${process.platform}-${process.arch}`;

/** The build, laid out as a release's archive and calling itself `version`. It needs a `node_modules` above it. */
export function writeCopy(parent: string, version: string) {
  const copy = join(parent, copyName(version));
  cpSync(join(repository, 'dist'), join(copy, 'dist'), { recursive: true });
  for (const file of globSync(join(copy, 'dist', '{,chunks/}*.js'))) {
    const text = readFileSync(file, 'utf8');
    const ours = `version: "${product.version}"`;
    if (text.includes(product.title) && text.includes(ours))
      writeFileSync(file, text.replace(ours, `version: "${version}"`));
  }
  writeFiles(copy, {
    'package.json': JSON.stringify({ type: 'module', version }),
    'runtime/bin/node': `#!/bin/sh\nexec '${process.execPath}' "$@"\n`,
  });
  chmodSync(join(copy, 'runtime/bin/node'), 0o755);
  return copy;
}

/** As a release's files. */
export function packCopy(parent: string, version: string) {
  const name = copyName(version);
  return { [`${name}.tar.gz`]: Buffer.concat([...createSync({ cwd: parent, gzip: { level: 1 } }, [name])]) };
}
