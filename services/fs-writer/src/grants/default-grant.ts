import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import type { Layout } from '@orchestrator/common';

export interface Grant {
  directory?: string;
  refusal?: string;
}

/** Resolves the configured workspace to a real folder. The product's own files are never granted. */
export async function defaultGrant(path: string, layout: Pick<Layout, 'installDir' | 'stateDir'>): Promise<Grant> {
  if (!isAbsolute(path)) return { refusal: `The workspace ${path} is not an absolute path. Correct WORKSPACE_CWD.` };
  const [directory, installDir, stateDir] = await Promise.all([
    real(path),
    real(layout.installDir),
    real(layout.stateDir),
  ]);
  if (!(await stat(directory).catch(() => undefined))?.isDirectory()) {
    return {
      refusal: `The workspace ${path} is not a folder. Create it; under compose it must also be inside WORKSPACE_ROOT.`,
    };
  }
  const inProduct = contains(installDir, directory) && !contains(join(installDir, 'workspace'), directory);
  if (inProduct || contains(stateDir, directory)) {
    return {
      refusal: `The workspace ${path} holds the orchestrator's own files. Set WORKSPACE_CWD to a project folder.`,
    };
  }
  return { directory };
}

function real(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}

/** Compares whole components, so /srv/share does not contain /srv/share-secret. */
function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}
