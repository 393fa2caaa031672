import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { MiB, OrchestratorError } from '@orchestrator/proto';
import pLimit, { type LimitFunction } from 'p-limit';
import { Checksum, type Expected } from './checksum.ts';
import { connectionFailure, get, type Reply } from './http.ts';
import { PartialFile, type Piece } from './partial-file.ts';
import type { Progress } from './progress.ts';
import { allOrNone, withRetries } from './tasks.ts';

const connectionsPerJob = 8;
const checkpointMs = 200;

export interface Source extends Expected {
  name: string;
  /** Asks its lasting address, and throws unless the answer is a success. */
  open(range: string | undefined, signal: AbortSignal): Promise<Reply>;
}

export interface Transfer {
  signal: AbortSignal;
  progress: Progress;
  connections: LimitFunction;
}

export function newTransfer(signal: AbortSignal, progress: Progress): Transfer {
  return { signal, progress, connections: pLimit(connectionsPerJob) };
}

class RangesIgnored extends Error {}

/** Carries on from the bytes at `path`. When it returns, the file there is whole, checked and on disk. */
export async function fetchFile(source: Source, path: string, transfer: Transfer): Promise<void> {
  const file = await PartialFile.open(path, source.bytes);
  const matches = await new FileFetch(source, file, transfer).run().finally(() => file.handle.close());
  if (matches) return;
  await PartialFile.discard(path);
  transfer.progress.has(source.name, 0);
  throw new OrchestratorError(
    'backend_failed',
    `${source.name} does not match its published checksum, and was discarded.`,
    'Resume the download to fetch it again. If it repeats, a proxy or mirror is changing the file.',
  );
}

class FileFetch {
  private readonly checksum: Checksum;
  private hashing: Promise<void> = Promise.resolve();
  /** Where the lasting address last led, which is usually a signed URL that expires. */
  private signedUrl: URL | undefined;
  private ranged = true;

  constructor(
    private readonly source: Source,
    private readonly file: PartialFile,
    private readonly transfer: Transfer,
  ) {
    this.checksum = new Checksum(file.handle, source);
  }

  async run(): Promise<boolean> {
    const fetched = new AbortController();
    const checkpoints = this.keepCheckpoints(fetched.signal);
    try {
      await this.fetchPieces().finally(() => fetched.abort());
      await this.hashing;
      return await this.checksum.matches(this.transfer.signal);
    } finally {
      await Promise.allSettled([this.hashing, checkpoints]);
      await checkpoints;
    }
  }

  /** The last one is made after the fetch has ended, however it did. */
  private keepCheckpoints(fetched: AbortSignal): Promise<void> {
    const keep = async (): Promise<void> => {
      while (await sleep(checkpointMs, true, { signal: fetched }).catch(() => false)) await this.file.checkpoint();
      await this.file.checkpoint();
    };
    const keeping = keep();
    keeping.catch(() => undefined);
    return keeping;
  }

  private async fetchPieces(): Promise<void> {
    const { signal, connections } = this.transfer;
    this.report(0);
    this.hashArrivals();
    const missing = this.file.pieces.filter(({ position, end }) => position < end);
    try {
      await allOrNone(missing, signal, (piece, signal) => connections(() => this.fetchPiece(piece, signal)));
    } catch (error) {
      if (!(error instanceof RangesIgnored)) throw error;
      this.ranged = false;
      this.file.pieces = [{ start: 0, end: this.source.bytes, position: 0 }];
      await this.fetchPieces();
    }
  }

  private async fetchPiece(piece: Piece, signal: AbortSignal): Promise<void> {
    await withRetries(
      signal,
      async () => {
        if (!this.ranged) piece.position = 0;
        if (piece.position < piece.end) await this.receive(piece, await this.request(piece, signal));
      },
      () => (this.ranged ? piece.position : 0),
    );
    this.hashArrivals();
  }

  private async request({ position, end }: Piece, signal: AbortSignal): Promise<Reply> {
    const whole = position === 0 && end === this.source.bytes;
    const range = whole ? undefined : `bytes=${String(position)}-${String(end - 1)}`;
    let reply = this.signedUrl && (await get(this.signedUrl, { signal, range }).catch(() => undefined));
    if (!reply || reply.statusCode >= 300) {
      await reply?.body.dump();
      reply = await this.source.open(range, signal);
      this.signedUrl = reply.redirected ? reply.url : undefined;
    }
    if (whole || String(reply.headers['content-range']).startsWith(`bytes ${String(position)}-`)) return reply;
    reply.body.destroy();
    throw new RangesIgnored();
  }

  private async receive(piece: Piece, { body, url }: Reply): Promise<void> {
    let writing: Promise<void> = Promise.resolve();
    const sink = new Writable({
      highWaterMark: MiB,
      writev: (batch, done): void => {
        writing = this.write(
          piece,
          batch.map(({ chunk }) => chunk as Buffer),
        );
        writing.then(() => done(), done);
      },
    });
    const failure: unknown = await pipeline(body, sink).catch((error: unknown) => error);
    // A write may outlast a broken connection, and its own failure is the disk's.
    await writing;
    if (piece.position < piece.end) throw connectionFailure(url, failure ?? { code: 'ended early' });
  }

  private async write(piece: Piece, chunks: Buffer[]): Promise<void> {
    const bytes = chunks.reduce((sum, { length }) => sum + length, 0);
    if (piece.position + bytes > piece.end)
      throw new OrchestratorError(
        'backend_failed',
        `The server sent more of ${this.source.name} than its published size.`,
        'Resume the download. If it repeats, a proxy or mirror is changing the file.',
      );
    await this.file.append(piece, chunks);
    chunks.forEach(free);
    this.report(bytes);
  }

  private report(arrived: number): void {
    this.transfer.progress.has(this.source.name, this.file.written, arrived);
  }

  /** Follows the download through the page cache, so that little is left to check at its end. */
  private hashArrivals(): void {
    this.hashing = this.hashing.then(() => this.checksum.readTo(this.file.frontier, this.transfer.signal));
    this.hashing.catch(() => undefined);
  }
}

/** Left to the collector, each 64 MiB of chunks sets off a collection of the whole heap. A slice may be shared. */
function free({ buffer, length }: Buffer): void {
  if (buffer instanceof ArrayBuffer && buffer.byteLength === length) buffer.transfer(0);
}
