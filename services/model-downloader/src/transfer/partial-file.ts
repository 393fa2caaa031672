import { constants, type FileHandle, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { MiB } from '@orchestrator/proto';

export interface Piece {
  start: number;
  end: number;
  /** The bytes from `start` up to here are written. */
  position: number;
}

/** Enough pieces to keep every connection busy to the end, each long enough to be worth a request. */
function cut(bytes: number): Piece[] {
  const length = Math.min(Math.max(Math.ceil(bytes / 32), MiB), 32 * MiB);
  return Array.from({ length: Math.ceil(bytes / length) }, (_, index) => {
    const start = index * length;
    return { start, end: Math.min(start + length, bytes), position: start };
  });
}

const ledgerOf = (path: string): string => `${path}.json`;

async function readLedger(path: string): Promise<Piece[] | undefined> {
  return readFile(ledgerOf(path), 'utf8')
    .then((text) => JSON.parse(text) as Piece[])
    .catch(() => undefined);
}

const writtenIn = (pieces: Piece[]): number => pieces.reduce((sum, { start, position }) => sum + position - start, 0);

/** A file that is written in pieces, with a ledger beside it of how far each has come. */
export class PartialFile {
  private constructor(
    private readonly path: string,
    readonly handle: FileHandle,
    public pieces: Piece[],
  ) {}

  static async open(path: string, bytes: number): Promise<PartialFile> {
    const pieces = await readLedger(path);
    // Without a ledger it may be a hard link to someone else's file, which must not be written through.
    if (!pieces) await rm(path, { force: true });
    return new PartialFile(path, await open(path, constants.O_RDWR | constants.O_CREAT), pieces ?? cut(bytes));
  }

  static async bytesAt(path: string): Promise<number> {
    return writtenIn((await readLedger(path)) ?? []);
  }

  static async discard(path: string): Promise<void> {
    await rm(ledgerOf(path), { force: true });
    await rm(path, { force: true });
  }

  /** How far the file is written without a gap. */
  get frontier(): number {
    return (this.pieces.find(({ position, end }) => position < end) ?? this.pieces.at(-1))?.position ?? 0;
  }

  get written(): number {
    return writtenIn(this.pieces);
  }

  async append(piece: Piece, chunks: Buffer[]): Promise<void> {
    const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    const { bytesWritten } = await this.handle.writev(chunks, piece.position);
    piece.position += bytesWritten;
    // A disk that fills up takes a part first, and gives its error on the next write.
    if (bytesWritten < length) await this.append(piece, [Buffer.concat(chunks).subarray(bytesWritten)]);
  }

  /** The ledger never claims bytes that a power cut could take back. */
  async checkpoint(): Promise<void> {
    const ledger = JSON.stringify(this.pieces);
    await this.handle.datasync();
    await writeFile(`${ledgerOf(this.path)}.new`, ledger);
    await rename(`${ledgerOf(this.path)}.new`, ledgerOf(this.path));
  }
}
