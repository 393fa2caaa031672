import { createHash, type Hash } from 'node:crypto';
import { type FileHandle, open } from 'node:fs/promises';
import { MiB } from '@orchestrator/proto';

/** What a file must be. `digest` is its SHA-256, or git's SHA-1 of it, which the Hub gives for small files. */
export interface Expected {
  bytes: number;
  digest: string;
}

const sha1Length = 40;

export function isDigest(text: string): boolean {
  return /^([\da-f]{40}|[\da-f]{64})$/.test(text);
}

/** Reads a file from its start, in as many stages as it arrives in. */
export class Checksum {
  private readonly hash: Hash;
  private readonly buffer: Buffer;
  private position = 0;

  constructor(
    private readonly file: FileHandle,
    private readonly expected: Expected,
  ) {
    const { bytes, digest } = expected;
    this.hash =
      digest.length === sha1Length ? createHash('sha1').update(`blob ${String(bytes)}\0`) : createHash('sha256');
    this.buffer = Buffer.allocUnsafe(Math.min(bytes, 2 * MiB));
  }

  async readTo(end: number, signal: AbortSignal): Promise<void> {
    while (this.position < end) {
      signal.throwIfAborted();
      const length = Math.min(this.buffer.length, end - this.position);
      const { bytesRead } = await this.file.read(this.buffer, 0, length, this.position);
      if (bytesRead === 0) return;
      this.hash.update(this.buffer.subarray(0, bytesRead));
      this.position += bytesRead;
    }
  }

  async matches(signal: AbortSignal): Promise<boolean> {
    if ((await this.file.stat()).size !== this.expected.bytes) return false;
    await this.readTo(this.expected.bytes, signal);
    return this.hash.digest('hex') === this.expected.digest;
  }
}

export async function fileMatches(path: string, expected: Expected, signal: AbortSignal): Promise<boolean> {
  const file = await open(path).catch(() => undefined);
  if (!file) return false;
  try {
    return await new Checksum(file, expected).matches(signal);
  } finally {
    await file.close();
  }
}
