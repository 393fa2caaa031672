import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, openAsBlob } from 'node:fs';
import { readdir, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { BlobReader, ZipWriter } from '@zip.js/zip.js';
import { create } from 'tar';

/** `folder` becomes the archive's one top folder. The name of `file` says which kind. */
export async function compress(folder: string, file: string): Promise<void> {
  if (file.endsWith('.zip')) await zip(folder, file);
  else await create({ file, cwd: dirname(folder), gzip: true, portable: true }, [basename(folder)]);
}

/** A link becomes a copy, since not every unzip makes links. */
async function zip(folder: string, file: string): Promise<void> {
  const writer = new ZipWriter(Writable.toWeb(createWriteStream(file)), { useWebWorkers: false });
  for (const path of await readdir(folder, { recursive: true })) {
    const stats = await stat(join(folder, path));
    if (!stats.isFile()) continue;
    const name = join(basename(folder), path).replaceAll(sep, '/');
    await writer.add(name, new BlobReader(await openAsBlob(join(folder, path))), {
      executable: (stats.mode & 0o100) !== 0,
    });
  }
  await writer.close();
}

/** For every archive in `folder`, as `sha256sum --check` reads it. */
export async function writeChecksums(folder: string): Promise<void> {
  const archives = (await readdir(folder)).filter((name) => /\.(tar\.gz|tgz|zip)$/.test(name)).sort();
  const lines = archives.map(async (name) => {
    const digest = createHash('sha256');
    await pipeline(createReadStream(join(folder, name)), digest);
    return `${digest.digest('hex')}  ${name}\n`;
  });
  await writeFile(join(folder, 'SHA256SUMS'), (await Promise.all(lines)).join(''));
}
