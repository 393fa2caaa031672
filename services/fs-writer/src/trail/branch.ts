import fs from 'node:fs';
import { join } from 'node:path';
import git, { type TreeEntry } from 'isomorphic-git';
import picomatch from 'picomatch';

/** Null removes the file. `executable` is left out to keep its mode. */
export type Files = Map<string, { bytes: Buffer; executable?: boolean | undefined } | null>;

/** Builds commits on top of HEAD from objects alone, so that no index, working file or hook is involved. */
export class Branch {
  private readonly repository: { fs: typeof fs; gitdir: string; cache: object };
  private tip: { commit: string; tree: string } | undefined;

  private constructor(private readonly top: string) {
    this.repository = { fs, gitdir: join(top, '.git'), cache: {} };
  }

  static async fromHead(top: string): Promise<Branch> {
    const branch = new Branch(top);
    const commit = await branch.resolve('HEAD');
    if (commit)
      branch.tip = { commit, tree: (await git.readCommit({ ...branch.repository, oid: commit })).commit.tree };
    return branch;
  }

  /** Undefined for a branch that has no commit. */
  resolve(ref: string): Promise<string | undefined> {
    return git.resolveRef({ ...this.repository, ref }).catch((error: unknown) => {
      if (error instanceof git.Errors.NotFoundError) return undefined;
      throw error;
    });
  }

  /** Whether git would not store this file as it is: it is ignored, in a submodule, or goes through a filter such as LFS. */
  async wouldNotStore(path: string): Promise<boolean> {
    const names = path.split('/');
    let entry: Pick<TreeEntry, 'type' | 'oid'> | undefined = this.tip && { type: 'tree', oid: this.tip.tree };
    for (const [depth, name] of names.entries()) {
      const folder = join(this.top, ...names.slice(0, depth));
      if (entry?.type === 'commit' || (depth > 0 && fs.existsSync(join(folder, '.git')))) return true;
      if (isFiltered(folder, names.slice(depth).join('/'))) return true;
      entry =
        entry?.type === 'tree' ? (await this.entriesOf(entry.oid)).find((known) => known.path === name) : undefined;
    }
    return !entry && git.isIgnored({ ...this.repository, dir: this.top, filepath: path });
  }

  async commit(message: string, at: number, files: Files, { evenIfEmpty = false } = {}): Promise<void> {
    const entries = await this.withFiles(this.tip?.tree, files);
    const tree = await git.writeTree({ ...this.repository, tree: entries });
    if (!evenIfEmpty && (this.tip ? tree === this.tip.tree : entries.length === 0)) return;
    const author = {
      name: 'Agent Orchestrator',
      email: 'agent-orchestrator@localhost',
      timestamp: Math.floor(at / 1000),
      timezoneOffset: 0,
    };
    const parent = this.tip ? [this.tip.commit] : [];
    const commit = { message: `${message.replaceAll('\0', '')}\n`, tree, parent, author, committer: author };
    this.tip = { tree, commit: await git.writeCommit({ ...this.repository, commit }) };
  }

  async saveAs(ref: string): Promise<void> {
    await git.writeRef({ ...this.repository, ref, value: this.tip?.commit ?? '' });
  }

  private async entriesOf(oid: string): Promise<TreeEntry[]> {
    return (await git.readTree({ ...this.repository, oid })).tree;
  }

  private async withFiles(tree: string | undefined, files: Files): Promise<TreeEntry[]> {
    const known = tree ? await this.entriesOf(tree) : [];
    // The library reads names as UTF-8, and would write any other back changed.
    if (known.some(({ path }) => path.includes('\uFFFD'))) throw new Error('a name in the repository is not UTF-8.');
    const entries = new Map(known.map((entry) => [entry.path, entry]));
    for (const [name, group] of Map.groupBy(files, ([path]) => path.split('/', 1)[0] ?? '')) {
      const before = entries.get(name);
      const file = files.get(name);
      const inside: Files = new Map(
        group.flatMap(([path, content]) => (path === name ? [] : [[path.slice(name.length + 1), content]])),
      );
      const below =
        inside.size > 0 ? await this.withFiles(before?.type === 'tree' ? before.oid : undefined, inside) : [];
      if (file) {
        const mode = (file.executable ?? before?.mode === '100755') ? '100755' : '100644';
        entries.set(name, {
          path: name,
          type: 'blob',
          mode,
          oid: await git.writeBlob({ ...this.repository, blob: file.bytes }),
        });
      } else if (below.length > 0) {
        entries.set(name, {
          path: name,
          type: 'tree',
          mode: '040000',
          oid: await git.writeTree({ ...this.repository, tree: below }),
        });
      } else {
        entries.delete(name);
      }
    }
    return [...entries.values()];
  }
}

function isFiltered(folder: string, path: string): boolean {
  const file = join(folder, '.gitattributes');
  const lines = fs.existsSync(file)
    ? fs.readFileSync(file, 'utf8').matchAll(/^[ \t]*\/?([^#\s]\S*)[ \t].*(?<![-!])\bfilter=/gm)
    : [];
  return [...lines].some(([, pattern = '']) =>
    picomatch.isMatch(path, pattern, { dot: true, basename: !pattern.includes('/') }),
  );
}
