import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Provider } from '@nestjs/common';
import { OrchestratorError } from '@orchestrator/proto';
import { PrismaBetterSqlite3 } from '@prisma/adapter-better-sqlite3';
import type { SqlDriverAdapter, SqlDriverAdapterFactory, Transaction } from '@prisma/driver-adapter-utils';
import { damaged, explainStorageFailure } from './failures.ts';
import { ServiceContext } from '../service.ts';

const makingMs = 1000;

// Foreign keys are off while migrating: Prisma alters a table by replacing it, and dropping the old one would cascade.
const pragmas =
  'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = OFF';

/**
 * A service's SQLite file behind its Prisma client. Replicas may share the file.
 *
 * Transactions are begun here and not by Prisma, for two reasons. Prisma's take the write lock late, and fail
 * if another replica wrote meanwhile. And there is one connection, so a query made while a transaction is open
 * would become part of it: all work takes turns.
 */
export class Database<Client> {
  private lastInLine: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly file: string,
    private readonly connection: SqlDriverAdapter,
    private readonly client: Client,
  ) {}

  static async open<Client>(
    file: string,
    migrationsDir: string,
    createClient: (adapter: SqlDriverAdapterFactory) => Client,
  ): Promise<Database<Client>> {
    if (await isEmptied(file)) throw damaged(file, 'it is empty');
    const factory = new PrismaBetterSqlite3({ url: file });
    try {
      const connection = await factory.connect();
      await connection.executeScript(pragmas);
      connection.startTransaction = (): Promise<Transaction> => Promise.resolve(joinedTransaction(connection));
      const { provider, adapterName } = factory;
      const client = createClient({ provider, adapterName, connect: () => Promise.resolve(connection) });
      const database = new Database(file, connection, client);
      await database.write(() => migrate(connection, file, migrationsDir));
      await connection.executeScript('PRAGMA foreign_keys = ON');
      return database;
    } catch (error) {
      // On a full disk it was made and never written, and would be refused from now on.
      if (isEmpty(file)) rmSync(file);
      const explained = explainStorageFailure(file, error);
      throw explained instanceof OrchestratorError ? explained : damaged(file, (error as Error).message);
    }
  }

  /** Sees one consistent state. */
  read<T>(work: (client: Client) => Promise<T>): Promise<T> {
    return this.transaction('BEGIN', work);
  }

  /** All or nothing, and on disk when it returns. */
  write<T>(work: (client: Client) => Promise<T>): Promise<T> {
    return this.transaction('BEGIN IMMEDIATE', work);
  }

  /** Whether there is a row in `from`, which is SQL. It spares a service with nothing stored the start of Prisma's engine. */
  hasRows(from: string): Promise<boolean> {
    return this.read(
      async () =>
        (await this.connection.queryRaw({ sql: `SELECT 1 FROM ${from} LIMIT 1`, args: [], argTypes: [] })).rows.length >
        0,
    );
  }

  async onApplicationShutdown(): Promise<void> {
    await this.lastInLine;
    await this.connection.dispose();
  }

  private transaction<T>(begin: string, work: (client: Client) => Promise<T>): Promise<T> {
    const result = this.lastInLine.then(async () => {
      try {
        await this.connection.executeScript(begin);
        const value = await work(this.client);
        await this.connection.executeScript('COMMIT');
        return value;
      } catch (error) {
        await this.rollBack();
        throw explainStorageFailure(this.file, error);
      }
    });
    this.lastInLine = result.catch(() => undefined);
    return result;
  }

  private async rollBack(): Promise<void> {
    try {
      await this.connection.executeScript('ROLLBACK');
    } catch {
      // After some errors, such as a full disk, SQLite has already rolled back.
    }
  }
}

/** A service's own database, for injection. Clients use the `minimal` error format: any other traces every query. */
export function databaseProvider(createClient: (adapter: SqlDriverAdapterFactory) => unknown): Provider {
  return {
    provide: Database,
    inject: [ServiceContext],
    useFactory: ({ name, dataDir, layout }: ServiceContext) =>
      Database.open(join(dataDir, `${name}.db`), join(layout.distDir, 'migrations', name), createClient),
  };
}

/** SQLite would take a file of no bytes for a new database. So it is, for a moment, while another replica makes it. */
async function isEmptied(file: string): Promise<boolean> {
  return isEmpty(file) && (await sleep(makingMs, file).then(isEmpty));
}

function isEmpty(file: string): boolean {
  return statSync(file, { throwIfNoEntry: false })?.size === 0;
}

/** Lets Prisma's own multi-statement writes run inside the transaction that is already open. */
function joinedTransaction(connection: SqlDriverAdapter): Transaction {
  return {
    provider: connection.provider,
    adapterName: connection.adapterName,
    options: { usePhantomQuery: true },
    queryRaw: (query) => connection.queryRaw(query),
    executeRaw: (query) => connection.executeRaw(query),
    commit: () => Promise.resolve(),
    rollback: () => Promise.resolve(),
  };
}

/** SQLite's `user_version` counts the migrations applied. */
async function migrate(connection: SqlDriverAdapter, file: string, migrationsDir: string): Promise<void> {
  const migrations = readdirSync(migrationsDir).sort();
  const { rows } = await connection.queryRaw({ sql: 'PRAGMA user_version', args: [], argTypes: [] });
  const applied = Number(rows[0]?.[0]);
  if (applied > migrations.length) {
    throw new OrchestratorError(
      'conflict',
      `The database ${file} was written by a newer version.`,
      'Update to that version.',
    );
  }
  for (const name of migrations.slice(applied)) {
    await connection.executeScript(readFileSync(join(migrationsDir, name), 'utf8'));
    await connection.executeScript(`PRAGMA user_version = ${String(migrations.indexOf(name) + 1)}`);
  }
}
