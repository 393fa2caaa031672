// Makes portable archives of the built product. docs/install.md has the options.
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { product } from '@orchestrator/proto';
import { assemble } from './assemble.ts';
import { compress, writeChecksums } from './compress.ts';
import { addEngine } from './engines.ts';
import { type Target, targetNamed, targets } from './targets.ts';

const options = {
  out: { type: 'string', default: 'release' },
  ollama: { type: 'boolean' },
  'llama-server': { type: 'boolean' },
  'nats-url': { type: 'string' },
  'releases-url': { type: 'string', default: 'https://api.github.com' },
} as const;
type Options = ReturnType<typeof parseArgs<{ options: typeof options }>>['values'];

async function makeArchive(target: Target, chosen: Options): Promise<string> {
  const name = `${product.name}-${product.version}-${target.name}`;
  const file = `${name}.${target.platform === 'linux' ? 'tar.gz' : 'zip'}`;
  // On the same disk, so that the archive appears by one rename.
  const scratch = await mkdtemp(resolve(chosen.out, '.making-'));
  try {
    const folder = join(scratch, name);
    await assemble(folder, target, scratch, chosen['nats-url']);
    if (chosen.ollama) await addEngine(folder, 'ollama', target, scratch, chosen['releases-url']);
    if (chosen['llama-server']) await addEngine(folder, 'llamacpp', target, scratch, chosen['releases-url']);
    await compress(folder, join(scratch, file));
    await rename(join(scratch, file), join(chosen.out, file));
    return join(chosen.out, file);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

try {
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (process.platform === 'win32')
    throw new Error('Windows keeps no file modes, which archives need. Make them on Linux, macOS or WSL.');
  const names = positionals.length > 0 ? positionals : [`${process.platform}-${process.arch}`];
  const wanted = names.includes('all') ? targets : names.map(targetNamed);
  await mkdir(values.out, { recursive: true });
  for (const target of wanted) console.log(await makeArchive(target, values));
  await writeChecksums(values.out);
} catch (error) {
  console.error((error as Error).message);
  console.error('Mend that and run it again. `--nats-url` and `--releases-url` name mirrors.');
  process.exitCode = 1;
}
