import type { ChangeSetRef, FileChange } from '@orchestrator/proto';
import type { PrismaClient } from '../generated/client.ts';
import { changeSetId } from './draft.ts';

/** Each file from before the first of these steps touched it to after the last. */
export async function changesBy(db: PrismaClient, changeSet: ChangeSetRef, authors: string[]): Promise<FileChange[]> {
  const revisions = await db.revision.findMany({
    where: { changeSetId: changeSetId(changeSet), author: { in: authors } },
    orderBy: { id: 'asc' },
  });
  return [...Map.groupBy(revisions, ({ path }) => path)]
    .map(([path, all]) => ({ path, before: all[0]?.before ?? null, after: all.at(-1)?.after ?? null, mode: null }))
    .filter(({ before, after }) => before !== after);
}
