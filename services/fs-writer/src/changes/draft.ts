import { derivedId } from '@orchestrator/common';
import { type ChangeSetRef, limits, MiB, OrchestratorError } from '@orchestrator/proto';
import type { Change, ChangeSet, PrismaClient, Read } from '../generated/client.ts';
import { confine } from '../paths/confine.ts';
import { holdsPrivateKey, isSecretName, type OffLimits, secretRefusal } from '../paths/off-limits.ts';
import { digestOrNull, readFromDisk, tooLarge } from './disk.ts';

export async function blobOf(db: PrismaClient, digest: string | null): Promise<Buffer | null> {
  return digest === null ? null : Buffer.from((await db.blob.findUniqueOrThrow({ where: { digest } })).bytes);
}

export function changeSetId({ threadId, root }: ChangeSetRef): string {
  return derivedId(threadId, root);
}

/** A granted folder as a thread sees it: the disk, under the thread's changes. It lives for one transaction. */
export class Draft {
  readonly root: string;
  /** The step whose edits these are. */
  author: string | undefined;
  private readonly changes: Map<string, Change>;

  private constructor(
    readonly db: PrismaClient,
    readonly set: ChangeSet & { changes: Change[] },
    private readonly offLimits: OffLimits,
  ) {
    this.root = set.root;
    this.changes = new Map(set.changes.map((change) => [change.path, change]));
  }

  static async open(db: PrismaClient, { threadId, root }: ChangeSetRef, offLimits: OffLimits): Promise<Draft> {
    const id = changeSetId({ threadId, root });
    const known = await db.changeSet.findUnique({ where: { id }, include: { changes: true } });
    return new Draft(
      db,
      known ?? { ...(await db.changeSet.create({ data: { id, threadId, root, callIds: [] } })), changes: [] },
      offLimits,
    );
  }

  changeOf(path: string): Change | undefined {
    return this.changes.get(path);
  }

  all(): Change[] {
    return [...this.changes.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** The name under which a model's path is kept, if it may use that path at all. */
  resolve(given: string): string {
    const path = confine(this.root, given);
    this.offLimits.require(this.root, path);
    // A link may have a secret's name.
    if (isSecretName(given) && !isSecretName(path)) throw secretRefusal(given);
    return path;
  }

  /** Null if there is no such file. A secret one is refused. */
  async content(path: string): Promise<Buffer | null> {
    const change = this.changes.get(path);
    if (change) return blobOf(this.db, change.after);
    const bytes = readFromDisk(this.root, path)?.bytes ?? null;
    if (bytes && (isSecretName(`${this.root}/${path}`) || holdsPrivateKey(bytes))) throw secretRefusal(path);
    return bytes;
  }

  modeOf(path: string): number | null {
    return this.changes.get(path)?.mode ?? readFromDisk(this.root, path)?.mode ?? null;
  }

  /** Null deletes the file. */
  async put(path: string, bytes: Buffer | null, mode?: number | null, warning?: string): Promise<void> {
    const known = this.changes.get(path);
    const before = known ? known.before : await this.store(await this.content(path));
    if (this.author) await this.revise(this.author, path, known ? known.after : before, bytes);
    await this.record(
      { path, before, mode: mode ?? known?.mode ?? null, warning: warning ?? known?.warning ?? null },
      bytes,
    );
  }

  /** Makes a change start from what is on disk now. */
  async rebase(path: string, current: Buffer | null, bytes: Buffer | null, warning: string | null): Promise<void> {
    await this.record(
      { path, before: await this.store(current), mode: this.changes.get(path)?.mode ?? null, warning },
      bytes,
    );
  }

  async drop(path: string): Promise<void> {
    const known = this.changes.get(path);
    if (!known) return;
    this.changes.delete(path);
    await this.db.change.deleteMany({ where: { changeSetId: this.set.id, path } });
    await this.release(known);
  }

  lastRead(path: string): Promise<Read | null> {
    return this.db.read.findFirst({ where: { changeSetId: this.set.id, path } });
  }

  async noteRead(read: Omit<Read, 'changeSetId'>): Promise<void> {
    const key = { changeSetId: this.set.id, path: read.path };
    await this.db.read.upsert({ where: { changeSetId_path: key }, create: { ...read, ...key }, update: read });
  }

  /** Removes all trace of it. */
  async discard(): Promise<void> {
    const revisions = await this.db.revision.findMany({ where: { changeSetId: this.set.id } });
    await this.db.changeSet.delete({ where: { id: this.set.id } });
    for (const held of [...this.changes.values(), ...revisions]) await this.release(held);
  }

  private async revise(author: string, path: string, before: string | null, bytes: Buffer | null): Promise<void> {
    const after = await this.store(bytes);
    await this.db.$executeRaw`
      INSERT INTO Revision (changeSetId, author, path, before, after) VALUES (${this.set.id}, ${author}, ${path}, ${before}, ${after})
      ON CONFLICT DO UPDATE SET after = excluded.after`;
  }

  private async record(
    basis: Pick<Change, 'path' | 'before' | 'mode' | 'warning'>,
    bytes: Buffer | null,
  ): Promise<void> {
    const { path, before } = basis;
    if (digestOrNull(bytes) === before && (basis.mode === null || !bytes)) return this.drop(path);
    this.requireRoom(path, bytes);
    const known = this.changes.get(path);
    const key = { changeSetId: this.set.id, path };
    const change = {
      ...basis,
      ...key,
      after: await this.store(bytes),
      size: bytes?.length ?? 0,
      mode: bytes ? basis.mode : null,
    };
    await this.db.change.upsert({ where: { changeSetId_path: key }, create: change, update: change });
    this.changes.set(path, change);
    if (known) await this.release(known);
  }

  private requireRoom(path: string, bytes: Buffer | null): void {
    if (bytes && bytes.length > limits.editedFileBytes) throw tooLarge(path);
    const others = [...this.changes.values()].filter((other) => other.path !== path);
    const total = others.reduce((sum, { size }) => sum + size, bytes?.length ?? 0);
    if (others.length >= limits.filesPerChangeSet || total > limits.changeSetBytes) {
      const error = `A change set holds at most ${String(limits.filesPerChangeSet)} files and ${String(limits.changeSetBytes / MiB)} MiB.`;
      throw new OrchestratorError('too_large', error, 'Finish here, and do the rest after Approve.');
    }
    const clash =
      bytes &&
      others.find((other) => other.after && (other.path.startsWith(`${path}/`) || path.startsWith(`${other.path}/`)));
    if (clash)
      throw new OrchestratorError('conflict', `${path} and ${clash.path} cannot both be files.`, 'Pick another name.');
  }

  private async store(bytes: Buffer | null): Promise<string | null> {
    const digest = digestOrNull(bytes);
    if (bytes) await this.db.$executeRaw`INSERT OR IGNORE INTO Blob (digest, bytes) VALUES (${digest}, ${bytes})`;
    return digest;
  }

  /** A file that is edited ten times should not be kept ten times. */
  private async release({ before, after }: Pick<Change, 'before' | 'after'>): Promise<void> {
    await this.db.$executeRaw`
      DELETE FROM Blob WHERE digest IN (${before}, ${after}) AND NOT kept
      AND NOT EXISTS (SELECT 1 FROM Change WHERE before = digest) AND NOT EXISTS (SELECT 1 FROM Change WHERE after = digest)
      AND NOT EXISTS (SELECT 1 FROM Revision WHERE before = digest) AND NOT EXISTS (SELECT 1 FROM Revision WHERE after = digest)`;
  }
}
