import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { limits, OrchestratorError, parseJson, product } from '@orchestrator/proto';
import semver from 'semver';
import { create, entries, WriteEntry } from 'tar';
import * as z from 'zod';
import { belongs, isWeights } from './contents.ts';

// A backup is a tar.gz. Its first entry lists all the others, each with its SHA-256.

const manifestName = 'backup.json';
const versionSchema = z.object({ version: z.string().refine((version) => semver.valid(version)) });
const manifestSchema = versionSchema.extend({
  createdAt: z.iso.datetime(),
  files: z.array(z.object({ name: z.string(), bytes: z.number(), sha256: z.string() })),
});
export type Manifest = z.infer<typeof manifestSchema>;

/** `files` gives, for each name, a file that does not change meanwhile. */
export async function writeArchive(archive: string, files: Map<string, string>): Promise<void> {
  const manifest: Manifest = { version: product.version, createdAt: new Date().toISOString(), files: [] };
  for (const [name, path] of files) {
    const hash = createHash('sha256');
    await pipeline(createReadStream(path), hash);
    manifest.files.push({ name, bytes: statSync(path).size, sha256: hash.digest('hex') });
  }
  // Opens each file only when its turn comes.
  async function* contentOf(name: string): AsyncGenerator<Buffer> {
    yield* createReadStream(files.get(name) ?? '');
  }
  const header = { mode: 0o600, mtime: new Date() };
  const all = [
    new WriteEntry({ ...header, path: manifestName }, JSON.stringify(manifest, null, 2)),
    ...manifest.files.map(({ name, bytes }) => new WriteEntry({ ...header, path: name, size: bytes }, contentOf(name))),
  ];
  // Weights hardly compress, and trying takes many times as long as the disk.
  const level = [...files.keys()].some(isWeights) ? 0 : 6;
  await pipeline(
    create({ gzip: { level } }, all),
    createWriteStream(archive, { mode: 0o600, flags: 'wx', flush: true }),
  );
}

export function refusal(archive: string, why: string, nextStep = 'Use another backup.'): OrchestratorError {
  return new OrchestratorError('invalid_input', `${archive} ${why}. Nothing was changed.`, nextStep);
}

export function fromNewerVersion(archive: string, version: string): OrchestratorError {
  return refusal(
    archive,
    `was made by a newer version (${version}) than this one (${product.version})`,
    'Update first.',
  );
}

export function readManifest(archive: string): Promise<Manifest> {
  return reading(archive, async (all) => {
    const { value: first } = await all.next();
    const json =
      first?.path === manifestName && first.size < limits.changeSetBytes ? parseJson(await first.text()) : undefined;
    const version = versionSchema.safeParse(json).data?.version;
    if (version && semver.gt(version, product.version)) throw fromNewerVersion(archive, version);
    const manifest = manifestSchema.safeParse(json).data;
    if (!manifest)
      throw refusal(archive, `is damaged, or is no backup: it does not begin with a ${manifestName} that can be read`);
    const stray = manifest.files.find(({ name }) => !belongs(name));
    if (stray) throw strayPath(archive, stray.name);
    return manifest;
  });
}

/** Writes each file to where `placeFor` says, if anywhere. It returns only if all are there and match the manifest. */
export function extractArchive(
  archive: string,
  { files }: Manifest,
  placeFor: (name: string) => string | undefined,
): Promise<void> {
  const awaited = new Map(files.map((file) => [file.name, file]));
  return reading(archive, async (all) => {
    await all.next();
    for await (const { path: name, type, size, body } of all) {
      const expected = awaited.get(name);
      if (!expected || type !== 'File') throw strayPath(archive, name);
      const mismatch = refusal(archive, `is damaged: ${name} does not match its checksum`);
      if (size !== expected.bytes) throw mismatch;
      awaited.delete(name);
      const place = placeFor(name);
      if (!place) continue;
      mkdirSync(dirname(place), { recursive: true, mode: 0o700 });
      const hash = createHash('sha256');
      async function* hashed(): AsyncGenerator<Uint8Array> {
        for await (const chunk of body) {
          hash.update(chunk);
          yield chunk;
        }
      }
      await pipeline(hashed, createWriteStream(place, { mode: 0o600, flush: true }));
      if (hash.digest('hex') !== expected.sha256) throw mismatch;
    }
    const [missing] = awaited.keys();
    if (missing) throw refusal(archive, `is damaged: ${missing} is missing from it`);
  });
}

function strayPath(archive: string, name: string): OrchestratorError {
  return refusal(archive, `holds ${JSON.stringify(name)}, which leaves the folder or is no part of a backup`);
}

async function reading<T>(archive: string, work: (all: ReturnType<typeof entries>) => Promise<T>): Promise<T> {
  const input = createReadStream(archive);
  try {
    // A database's free pages are zeros, which compress beyond any ratio. The manifest bounds the sizes instead.
    return await work(entries(input, { strict: true, maxDecompressionRatio: Infinity }));
  } catch (error) {
    if (error instanceof OrchestratorError || 'syscall' in (error as Error)) throw error;
    throw refusal(archive, `is damaged, or is no backup (${(error as Error).message})`);
  } finally {
    input.destroy();
  }
}
