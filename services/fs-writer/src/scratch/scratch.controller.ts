import { randomUUID } from 'node:crypto';
import { mkdirSync, realpathSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Controller } from '@nestjs/common';
import { Handles, ServiceContext } from '@orchestrator/common';
import { type Caller, files, type Input, limits, OrchestratorError, type Output } from '@orchestrator/proto';
import { readFromDisk } from '../changes/disk.ts';
import { blobOf, type Draft } from '../changes/draft.ts';
import { type Authored, Drafts } from '../changes/drafts.ts';
import { OffLimits } from '../paths/off-limits.ts';
import { type Overlay, ScratchCopy } from './scratch-copy.ts';

const pathsNamed = 20;
const executable = 0o100;

/** Copies of a workspace for engine-manager to run commands in. */
@Controller()
export class ScratchController {
  private readonly copies = new Map<string, { copy: ScratchCopy; authored: Authored; caller: Caller }>();
  private readonly folder: string;

  constructor(
    readonly context: ServiceContext,
    private readonly drafts: Drafts,
    private readonly offLimits: OffLimits,
  ) {
    this.folder = join(realpathSync(context.dataDir), 'scratch');
    try {
      rmSync(this.folder, { recursive: true, force: true });
    } catch (error) {
      context.log.warn({ err: error }, 'old scratch copies not removed');
    }
    mkdirSync(this.folder, { recursive: true });
  }

  @Handles(files.makeScratch)
  async make(
    { changeSet, author }: Input<typeof files.makeScratch>,
    caller: Caller,
  ): Promise<Output<typeof files.makeScratch>> {
    const overlay = await this.drafts.use(changeSet, caller, async (draft) => {
      const changes: Overlay[] = [];
      for (const { path, after } of draft.all())
        changes.push({ path, bytes: await blobOf(draft.db, after), mode: draft.modeOf(path) });
      return changes;
    });
    const id = randomUUID();
    const copy = new ScratchCopy(join(this.folder, id), changeSet.root);
    await copy.fill(overlay, this.offLimits).catch(async (error: unknown) => {
      await copy.remove();
      throw new OrchestratorError(
        'conflict',
        `The folder could not be copied for the command: ${(error as Error).message}.`,
        'Mend that, then try again.',
      );
    });
    this.copies.set(id, { copy, authored: { changeSet, author }, caller });
    const { stateDir, hostStateDir } = this.context.layout;
    return {
      id,
      folder: hostStateDir ? join(hostStateDir, relative(stateDir, copy.folder)) : copy.folder,
      readOnly: copy.readOnly,
      hidden: copy.hidden,
    };
  }

  @Handles(files.endScratch)
  async end({ id, keep }: Input<typeof files.endScratch>): Promise<string> {
    const made = this.copies.get(id);
    if (!made) return 'What it changed was lost in a restart.';
    this.copies.delete(id);
    const { copy, authored, caller } = made;
    try {
      const { written, removed } = keep ? await copy.changedPaths() : { written: [], removed: [] };
      const paths = [...removed, ...written];
      if (paths.length > limits.filesPerChangeSet)
        return `It changed ${String(paths.length)} files, which is too many, so none was kept. Add build output to .gitignore.`;
      const notes: string[] = [];
      if (paths.length > 0) {
        await this.drafts.change(authored, caller, id, async (draft) => {
          for (const path of paths) notes.push(...(await take(draft, copy, path, removed.includes(path))));
          // The rest of what it did may depend on these, so the reviewer is told too.
          const lost = notes.find((note) => note.startsWith('Not kept'));
          const first = paths.find((path) => draft.changeOf(path));
          if (lost && first)
            await draft.put(
              first,
              await draft.content(first),
              undefined,
              `The command that did this changed more. ${lost}`,
            );
        });
      }
      return [
        ...notes.slice(0, pathsNamed),
        ...(notes.length > pathsNamed ? [`And ${String(notes.length - pathsNamed)} more.`] : []),
      ].join('\n');
    } finally {
      await copy.remove().catch((error: unknown) => this.context.log.warn({ err: error }, 'scratch copy not removed'));
    }
  }
}

/** A command's output is a model's by other means, so it passes the same checks. */
async function take(draft: Draft, copy: ScratchCopy, path: string, removed: boolean): Promise<string[]> {
  try {
    if (draft.resolve(path) !== path) return [`Not kept: ${path} is behind a link.`];
    if (copy.withheld(path) && !draft.changeOf(path))
      return [`Not kept: ${path} exists, and the command was not shown it.`];
    const file = removed ? null : readFromDisk(copy.folder, path);
    const known = await draft.content(path);
    const mode = draft.modeOf(path) ?? 0o644;
    // Of a mode, only whether the file can be run is taken over.
    const flipped = file && (file.mode & executable) !== (mode & executable);
    if (!flipped && (file && known ? file.bytes.equals(known) : !file && !known)) return [];
    await draft.put(
      path,
      file?.bytes ?? null,
      flipped ? (mode & executable ? mode & ~0o111 : mode | ((mode & 0o444) >> 2)) : undefined,
      !draft.changeOf(path) && copy.changedOnDiskMeanwhile(path)
        ? 'It was changed on disk while the command ran, and this would reverse that.'
        : undefined,
    );
    return [`${removed ? 'Deleted' : 'Changed'} in the draft: ${path}`];
  } catch (error) {
    if (error instanceof OrchestratorError) return [`Not kept: ${error.message}`];
    throw error;
  }
}
