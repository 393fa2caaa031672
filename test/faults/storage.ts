// Faults of the disk and of the databases on it.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ServiceName, serviceNames } from '@orchestrator/proto';
import { eventually } from '../support/eventually.ts';
import { fillDisk } from './disk.ts';
import { answerTo } from './models.ts';
import type { Part, Rig } from './rig.ts';

const fullForMs = 2000;

const databaseOf = ({ stateDir }: Rig['stack'], service: ServiceName) =>
  join(stateDir, 'services', service, `${service}.db`);

/** New work is refused by name, what is stored is read, and a reply that ends meanwhile says what it waits for. */
export async function runOutOfDisk({ stack, servers }: Rig, pick: number) {
  const message = `hang#${servers.local.chats.length}-${pick}-0`;
  const { id } = await stack.call('chat_send', { message, pin: 'box', wait: false });
  const reply = async () => (await stack.call('chat_get', { thread_id: id })).messages.at(-1)!;
  const chat = await eventually(() => {
    const received = servers.local.chats.find(({ body }) => body.messages[0]!.content === message);
    assert.ok(received);
    return received;
  });
  // A write-ahead log that has been used has room inside it, and would hide the full disk.
  for (const service of serviceNames) {
    using database = new DatabaseSync(databaseOf(stack, service), { timeout: 5000 });
    database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  }
  {
    using _full = fillDisk();
    const send = () => stack.call('chat_send', { message: 'chat#0', pin: 'box', wait: false });
    await eventually(() => assert.rejects(send, /The disk that holds .*router\.db is full/));
    chat.release();
    await eventually(async () => {
      const { status, thinkingPhase } = await reply();
      assert.ok(status === 'finished' || thinkingPhase === 'storage', `It is shown as ${String(thinkingPhase)}.`);
    });
    await sleep(fullForMs);
  }
  await stack.settled(id);
  assert.equal((await reply()).content, answerTo(message));
}

/** The drawn service must refuse to start, by the database's name. It starts again when `harm` is mended. */
const refusedDatabase = (complaint: string, harm: (file: string) => Disposable) => async (rig: Rig, pick: number) => {
  const service = serviceNames[pick % serviceNames.length]!;
  const victims: Part[] = service === 'router' ? [service, 'second router'] : [service];
  const file = databaseOf(rig.stack, service);
  await rig.signal(victims, 'SIGKILL');
  try {
    using _harm = harm(file);
    const before = readFileSync(file);
    await assert.rejects(rig.revive([service]), ({ message }: Error) => message.includes(`${file} ${complaint}`));
    assert.ok(readFileSync(file).equals(before), `${file} was changed.`);
  } finally {
    await rig.revive(victims);
  }
};

export const damageDatabase = refusedDatabase('cannot be opened', (file) => {
  const files = [file, `${file}-wal`, `${file}-shm`];
  const kept = files.filter((path) => existsSync(path));
  for (const path of kept) renameSync(path, `${path}.backup`);
  writeFileSync(file, readFileSync(`${file}.backup`).fill(0xff, 0, 4096));
  return {
    [Symbol.dispose]() {
      for (const path of files) rmSync(path, { force: true });
      for (const path of kept) renameSync(`${path}.backup`, path);
    },
  };
});

export const postdateDatabase = refusedDatabase('was written by a newer version', (file) => {
  const addToVersion = (change: number) => {
    using database = new DatabaseSync(file);
    const { user_version } = database.prepare('PRAGMA user_version').get() as { user_version: number };
    database.exec(`PRAGMA user_version = ${user_version + change}`);
  };
  addToVersion(1);
  return { [Symbol.dispose]: () => addToVersion(-1) };
});
