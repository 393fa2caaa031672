import { type Attachment, isImage, leadingTo, limits, parentOf } from '@orchestrator/proto';
import type { PrismaClient, Run } from '../generated/client.ts';
import type { Plan } from '../strategies/plan.ts';
import type { PastTurn } from './conversation.ts';

/** Data URLs, by the turn that brought them. */
export type Images = ReadonlyMap<number, string[]>;

/** The turns of its own branch. Plain SQL, because the first token waits for this and Prisma's join takes several times as long. */
export async function historyBefore(db: PrismaClient, run: Run): Promise<PastTurn[]> {
  const last = parentOf(run);
  if (last === 0) return [];
  const turns = await db.$queryRaw<PastTurn[]>`
    SELECT turn, afterTurn, message, context, deviceOutput, last.backend, last.agentId,
      plan ->> 'late' AS late, plan ->> 'blind' AS blind, plan ->> 'attachments' AS attachments,
      iif(last.status = 'finished' AND last.phase IN ('single', 'synthesis', 'report'), last.content, NULL) AS answer,
      (SELECT group_concat(content, char(10)) FROM Step WHERE runId = Run.id AND phase = 'approval') AS decisions
    FROM Run LEFT JOIN Step AS last ON last.runId = Run.id
      AND last.position = (SELECT max(position) FROM Step WHERE runId = Run.id AND phase != 'approval')
    WHERE threadId = ${run.threadId} AND turn <= ${last} ORDER BY turn`;
  return leadingTo(turns, last);
}

/** The conversation's latest images. `unstored` are those of a run that is not yet in the database. */
export async function imagesFor(
  db: PrismaClient,
  run: Run,
  history: PastTurn[],
  unstored: { id: string; data: Uint8Array }[] = [],
): Promise<Images> {
  const wanted = [
    // A turn with no answer is left out of the prompt.
    ...history
      .filter(({ answer, decisions }) => answer || decisions)
      .map(({ turn, attachments }) => ({ turn, files: JSON.parse(attachments ?? '[]') as Attachment[] })),
    { turn: run.turn, files: (run.plan as unknown as Plan).attachments ?? [] },
  ]
    .flatMap(({ turn, files }) => files.filter(isImage).map((file) => ({ ...file, turn })))
    .slice(-limits.attachments);
  if (wanted.length === 0) return new Map();
  const files = [...unstored, ...(await db.attachment.findMany({ where: { id: { in: wanted.map(({ id }) => id) } } }))];
  const urlOf = ({ id, mediaType }: Attachment): string =>
    `data:${mediaType};base64,${Buffer.from(files.find((file) => file.id === id)?.data ?? []).toString('base64')}`;
  return new Map([...Map.groupBy(wanted, ({ turn }) => turn)].map(([turn, own]) => [turn, own.map(urlOf)]));
}
