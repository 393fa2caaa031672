import { Injectable } from '@nestjs/common';
import { Database } from '@orchestrator/common/database';
import { type Caller, callerKey, type RunKind } from '@orchestrator/proto';
import { Prisma, type PrismaClient } from '../generated/client.ts';
import type { Vector } from './embedder.ts';

/** Within the 512 tokens of a small embedding model. */
const passagePattern = /[^]{1,1000}(?=\s|$)|[^]{1,1000}/gu;
const runsAtOnce = 100;
/** Words that are in more passages than this say little about which is best, and ranking them all is slow. */
const mostRanked = 500;
/** SQLite's tokenizer takes a whole sentence of these for one word. */
const unspaced = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/gu;
const separator = '\u200B';

/** Whose passages may be found. */
export interface Scope {
  caller: Caller;
  withLocalOnly: boolean;
  /** A thread to leave out. */
  besides?: string;
}

export interface Passage {
  id: number;
  runId: string;
  threadId: string;
  title: string;
  kind: RunKind;
  createdAt: Date;
  text: string;
}

const withThread = Prisma.sql`JOIN Run ON Run.id = Passage.runId JOIN Thread ON Thread.id = Run.threadId`;

function visibleIn({ caller, withLocalOnly, besides = '' }: Scope): Prisma.Sql {
  // A guest reaches its local-only threads by their id alone.
  const hidesLocalOnly = !withLocalOnly || caller.role === 'guest';
  return Prisma.sql`Thread.id != ${besides} AND (${caller.role === 'owner'} OR createdBy = ${callerKey(caller)}) AND NOT (${hidesLocalOnly} AND localOnly)`;
}

export function wordsOf(query: string): string[] {
  return (query.match(/[^\s"]+/g) ?? []).filter((word) => /[\p{L}\p{N}]/u.test(word)).slice(0, 32);
}

/** What people wrote and models answered, in pieces, for search. It is made from the runs when a search needs it. */
@Injectable()
export class Passages {
  constructor(private readonly database: Database<PrismaClient>) {}

  /** Takes in some of the runs that have changed, the oldest first, so that ids follow time. False once there are none. */
  async catchUp(): Promise<boolean> {
    if (!(await this.database.hasRows('Run WHERE searchable = 0'))) return false;
    await this.database.write(async (db) => {
      const runs = await db.$queryRaw<
        { id: string; message: string }[]
      >`SELECT id, message FROM Run WHERE searchable = 0 ORDER BY rowid LIMIT ${runsAtOnce}`;
      const ids = runs.map(({ id }) => id);
      const answers = await db.step.findMany({
        where: { runId: { in: ids }, status: 'finished', phase: { in: ['single', 'synthesis', 'task', 'report'] } },
        select: { runId: true, content: true },
      });
      const rows = [...runs.map(({ id, message }) => ({ runId: id, content: message })), ...answers].flatMap(
        ({ runId, content }) =>
          (content.match(passagePattern) ?? [])
            .filter((text) => text.trim())
            .map((text) => [runId, text.trim().replaceAll(unspaced, `${separator}$&${separator}`)]),
      );
      await db.passage.deleteMany({ where: { runId: { in: ids } } });
      await db.$executeRaw`INSERT INTO Passage (runId, text) SELECT value ->> 0, value ->> 1 FROM json_each(${JSON.stringify(rows)})`;
      await db.run.updateMany({ where: { id: { in: ids } }, data: { searchable: true } });
    });
    return true;
  }

  /** Those with all the words or, failing that, with any. The best first, or of very many, the latest. */
  matching(query: string, limit: number, scope: Scope): Promise<number[]> {
    const phrases = wordsOf(query).map((word) => `"${word.replaceAll(unspaced, ' $& ').replaceAll('\0', '')}"`);
    // All the words; then with the last still being typed; then any of them.
    const ofAll = phrases.length > 0 ? [phrases.join(' '), `${phrases.join(' ')}*`] : [];
    return this.database.read(async (db) => {
      for (const match of phrases.length > 1 ? [...ofAll, phrases.join(' OR ')] : ofAll) {
        const beyond = ofAll.includes(match)
          ? await db.$queryRaw<
              unknown[]
            >`SELECT 1 FROM PassageWords WHERE PassageWords MATCH ${match} LIMIT 1 OFFSET ${mostRanked}`
          : [];
        const order = Prisma.raw(beyond.length > 0 ? 'PassageWords.rowid DESC' : 'rank');
        const rows = await db.$queryRaw<{ id: bigint | number }[]>`
          SELECT Passage.id FROM PassageWords JOIN Passage ON Passage.id = PassageWords.rowid ${withThread}
          WHERE PassageWords MATCH ${match} AND ${visibleIn(scope)} ORDER BY ${order} LIMIT ${limit}`;
        if (rows.length > 0) return rows.map(({ id }) => Number(id));
      }
      return [];
    });
  }

  /** The latest first. */
  async vectors(
    embedder: string,
    before: number,
    limit: number,
    scope: Scope,
  ): Promise<{ id: number; vector: Vector }[]> {
    const rows = await this.database.read(
      (db) => db.$queryRaw<{ id: bigint | number; vector: Uint8Array }[]>`
        SELECT Passage.id, vector FROM Passage ${withThread}
        WHERE embedder = ${embedder} AND Passage.id < ${before} AND ${visibleIn(scope)} ORDER BY Passage.id DESC LIMIT ${limit}`,
    );
    return rows.map(({ id, vector }) => ({
      id: Number(id),
      vector: new Int8Array(vector.buffer, vector.byteOffset, vector.length),
    }));
  }

  /** Among the latest `within`. */
  async unembedded(
    embedder: string,
    withLocalOnly: boolean,
    within: number,
    limit: number,
  ): Promise<{ id: number; text: string }[]> {
    const rows = await this.database.read(
      (db) => db.$queryRaw<{ id: bigint | number; text: string }[]>`
        SELECT Passage.id, text FROM Passage ${withThread}
        WHERE embedder IS NOT ${embedder} AND (${withLocalOnly} OR NOT localOnly) AND Passage.id > (SELECT max(id) FROM Passage) - ${within}
        ORDER BY Passage.id DESC LIMIT ${limit}`,
    );
    return rows.map(({ id, text }) => ({ id: Number(id), text: text.replaceAll(separator, '') }));
  }

  saveVectors(embedder: string, embedded: { id: number; vector: Vector }[]): Promise<void> {
    return this.database.write(async (db) => {
      for (const { id, vector } of embedded)
        await db.passage.updateMany({ where: { id }, data: { embedder, vector: Uint8Array.from(vector) } });
    });
  }

  async read(ids: number[]): Promise<Passage[]> {
    const rows = await this.database.read((db) =>
      db.passage.findMany({
        where: { id: { in: ids } },
        select: {
          id: true,
          runId: true,
          text: true,
          run: { select: { threadId: true, kind: true, createdAt: true, thread: { select: { title: true } } } },
        },
      }),
    );
    return rows.map(({ run: { thread, ...run }, ...row }) => ({
      ...row,
      ...run,
      title: thread.title,
      text: row.text.replaceAll(separator, ''),
    }));
  }
}
