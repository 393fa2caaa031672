// `migration.ts <name>` writes the SQL that takes the committed migrations to schema.prisma.
// `migration.ts` alone fails if there is any such SQL to write.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PrismaBetterSqlite3 } from '@prisma/adapter-better-sqlite3';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import { SchemaEngine } from '@prisma/schema-engine-wasm';

const [name] = process.argv.slice(2);
for (const service of ['gateway', 'router', 'fs-writer', 'model-downloader', 'engine-manager'])
  await check(join(import.meta.dirname, '..', 'services', service, 'prisma'));

async function check(prismaDir: string): Promise<void> {
  const migrationsDir = join(prismaDir, 'migrations');
  const migrations = readdirSync(migrationsDir).sort();
  const schema = readFileSync(join(prismaDir, 'schema.prisma'), 'utf8');

  // The WebAssembly build of the engine, because the CLI's native one is downloaded outside the lockfile.
  const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaBetterSqlite3({ url: ':memory:' }));
  const engine = await SchemaEngine.new({ datamodels: [['schema.prisma', schema]] }, () => undefined, adapter);
  const { stdout: sql, exitCode } = await engine.diff({
    from: {
      tag: 'migrations',
      baseDir: migrationsDir,
      lockfile: { path: 'migration_lock.toml', content: 'provider = "sqlite"' },
      shadowDbInitScript: '',
      // Through a driver adapter the engine can run only one statement at a time.
      migrationDirectories: migrations.flatMap((path) =>
        readFileSync(join(migrationsDir, path), 'utf8')
          .split(/;\n/)
          // A full-text index is written by hand, and is no part of the schema.
          .filter((statement) => statement.trim() && !statement.includes('PassageWords'))
          .map((value) => ({ path, migrationFile: { path, content: { tag: 'ok' as const, value } } })),
      ),
    },
    to: { tag: 'schemaDatamodel', files: [{ path: 'schema.prisma', content: schema }] },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  if (exitCode === 0) return;
  if (name) {
    const file = join(migrationsDir, `${String(migrations.length + 1).padStart(4, '0')}-${name}.sql`);
    writeFileSync(file, `${sql?.trim() ?? ''}\n`);
    console.log(`Wrote ${file}`);
  } else {
    console.error(
      `${prismaDir}/schema.prisma has changes that no migration makes. Run \`npm run migration -- <name>\`.\n\n${sql ?? ''}`,
    );
    process.exitCode = 1;
  }
}
