import { Controller } from '@nestjs/common';
import { Bus, derivedId, Handles, ServiceContext } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import {
  callerKey,
  type Input,
  type Operations,
  operations,
  OrchestratorError,
  type Output,
  owner,
} from '@orchestrator/proto';
import type { PrismaClient, Thread } from '../generated/client.ts';
import { holdsDeviceOutput } from '../late/device-output.ts';
import { titleOf } from '../threads/question.ts';
import { summaryOf } from '../threads/views.ts';
import { runOf, stepsOf } from './imported-turn.ts';

type ImportChat = Operations['import_chat'];

/** By these ids an import knows its own turns from those that were added here. */
const runIdOf = (threadId: string, turn: number): string => derivedId('import', threadId, String(turn));

@Controller()
export class ImportsController {
  constructor(
    readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly database: Database<PrismaClient>,
  ) {}

  @Handles(operations.import_chat)
  async importChat(chat: Input<ImportChat>): Promise<Output<ImportChat>> {
    const { thread, addedTurns } = await this.database.write((db) => addTurns(db, chat));
    if (addedTurns > 0) this.bus.publish('events', { type: 'thread.changed', thread: summaryOf(thread) });
    return { addedTurns, localOnly: thread.localOnly };
  }
}

async function addTurns(db: PrismaClient, chat: Input<ImportChat>): Promise<{ thread: Thread; addedTurns: number }> {
  const { id, turns_before: before } = chat;
  const known = await db.thread.findUnique({ where: { id } });
  const had = known?.turns ?? 0;
  if (known && (known.lastRunId !== runIdOf(id, had) || had >= before + chat.turns.length))
    return { thread: known, addedTurns: 0 };
  if (before > had)
    throw new OrchestratorError(
      'conflict',
      `The chat has ${String(had)} turns here, not ${String(before)}.`,
      'Send its parts in order.',
    );

  const turns = chat.turns.slice(had - before).map((turn, index) => {
    const runId = runIdOf(id, had + index + 1);
    return {
      run: { ...runOf(turn), id: runId, threadId: id, turn: had + index + 1 },
      steps: stepsOf(turn).map((step) => ({ ...step, runId })),
    };
  });
  const steps = turns.flatMap((turn) => turn.steps);
  const localOnly = Boolean(known?.localOnly) || holdsDeviceOutput(JSON.stringify(chat));
  const speakers = [...((known?.agents ?? []) as string[]), ...steps.flatMap(({ backend }) => backend ?? [])];
  const standing = {
    localOnly,
    agents: [...new Set(speakers.toReversed())].reverse(),
    turns: had + turns.length,
    lastRunId: runIdOf(id, had + turns.length),
    updatedAt: new Date(chat.updatedAt),
  };
  const thread = await db.thread.upsert({
    where: { id },
    update: standing,
    create: {
      ...standing,
      id,
      createdBy: callerKey(owner),
      // The title that it had may have been cut from a terminal.
      title: titleOf(localOnly ? (turns[0]?.run.message ?? '') : chat.title),
      pin: chat.pin,
      createdAt: new Date(chat.createdAt),
    },
  });
  await db.run.createMany({ data: turns.map(({ run }) => run) });
  await db.step.createMany({ data: steps });
  return { thread, addedTurns: turns.length };
}
