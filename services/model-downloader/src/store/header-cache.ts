import { hash } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ModelMetadata } from '@orchestrator/proto';
import { readGguf } from './gguf-metadata.ts';
import { ggufParts, type LocalPart } from './local-metadata.ts';

interface Saved {
  stamp: string;
  metadata: ModelMetadata;
}

/** Parsing a GGUF's vocabulary takes long, so a header is kept, across restarts too, until its size or mtime changes. */
export class HeaderCache {
  private readonly known = new Map<string, { stamp: string; reading: Promise<ModelMetadata> }>();

  constructor(private readonly folder: string) {}

  async read(path: string): Promise<ModelMetadata> {
    const parts = await ggufParts(path);
    const stamp = JSON.stringify(parts);
    const known = this.known.get(path);
    if (known?.stamp === stamp) return known.reading;
    const reading = this.load(path, parts, stamp);
    this.known.set(path, { stamp, reading });
    reading.catch(() => this.known.delete(path));
    return reading;
  }

  async forget(path: string): Promise<void> {
    this.known.delete(path);
    await rm(this.fileOf(path), { force: true });
  }

  private async load(path: string, parts: LocalPart[], stamp: string): Promise<ModelMetadata> {
    const saved = await readFile(this.fileOf(path), 'utf8')
      .then((text) => JSON.parse(text) as Saved)
      .catch(() => undefined);
    if (saved?.stamp === stamp) return saved.metadata;
    const metadata = await readGguf(path, parts);
    // A full disk costs only the next parse.
    await mkdir(this.folder, { recursive: true })
      .then(() => writeFile(this.fileOf(path), JSON.stringify({ stamp, metadata } satisfies Saved)))
      .catch(() => undefined);
    return metadata;
  }

  private fileOf(path: string): string {
    return join(this.folder, `${hash('sha256', path)}.json`);
  }
}
