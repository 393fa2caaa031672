import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { Layout } from '@orchestrator/common/disk';
import {
  type Client,
  importedReplySchema,
  type Input,
  limits,
  type Operations,
  operations,
  OrchestratorError,
  parseJson,
} from '@orchestrator/proto';
import * as z from 'zod';
import { Tally } from './tally.ts';

type Turn = Input<Operations['import_chat']>['turns'][number];

/** The original's `chats/<id>.json`. */
const chatSchema = operations.import_chat.input
  .omit({ turns: true, turns_before: true })
  .extend({ messages: z.array(importedReplySchema.extend({ role: z.enum(['user', 'assistant']) })) });
type Chat = z.infer<typeof chatSchema>;

const partBytes = limits.requestBytes / 4;

export async function importChats({ stateDir }: Layout, client: Client): Promise<Tally> {
  const tally = new Tally();
  const counts = { localOnly: 0, empty: 0 };
  for (const name of globSync('chats/*.json', { cwd: stateDir }).sort()) {
    const file = join(stateDir, name);
    await tally.bring(file, async () => {
      const { messages, ...chat } = readChat(file);
      if (messages.length === 0) {
        counts.empty++;
        return undefined;
      }
      let [sent, added, localOnly] = [0, false, false];
      for (const turns of inParts(turnsOf(messages))) {
        const result = await client.call(operations.import_chat, { ...chat, turns_before: sent, turns });
        sent += turns.length;
        added ||= result.addedTurns > 0;
        localOnly = result.localOnly;
      }
      if (localOnly) counts.localOnly++;
      return added;
    });
  }
  if (counts.localOnly > 0) tally.notes.push(`Local-only, for holding device output: ${String(counts.localOnly)}.`);
  if (counts.empty > 0) tally.notes.push(`Left out, for having no messages: ${String(counts.empty)}.`);
  return tally;
}

function readChat(file: string): Chat {
  const json = parseJson(legacyHookDecode(readFileSync(file)));
  const { data, error } = chatSchema.safeParse(json);
  if (data) return data;
  const fault = json === undefined ? 'it is not JSON' : `at ${error.issues[0]?.path.join('.') || 'the top'}`;
  throw new OrchestratorError('invalid_input', `It is damaged (${fault}).`, 'Mend it, then import again.');
}

function turnsOf(messages: Chat['messages']): Turn[] {
  const turns: Turn[] = [];
  for (const { role, ...message } of messages) {
    if (role === 'user' || turns.length === 0)
      turns.push({ message: role === 'user' ? message.content : '', createdAt: message.createdAt, replies: [] });
    if (role === 'assistant') turns.at(-1)?.replies.push(message);
  }
  return turns;
}

/** Each turn of Late's holds whole terminals, so a chat can be larger than a request. */
function inParts(turns: Turn[]): Turn[][] {
  let bytes = 0;
  return [
    ...Map.groupBy(turns, (turn) =>
      Math.floor((bytes += Buffer.byteLength(JSON.stringify(turn))) / partBytes),
    ).values(),
  ];
}
