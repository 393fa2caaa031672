import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { expandHome, readOwnerToken } from '@orchestrator/common/disk';

import { checkRoom, explainDiskError, freeBytes, makeRoom, nearestExisting } from '@orchestrator/model-downloader/disk';
import { MiB, OrchestratorError, sizeInWords } from '@orchestrator/proto';
import { stateFolders } from '../../state/prepare-state.ts';
import { type Finding, fromReason, ok, warning } from '../findings.ts';
import type { Subject } from '../subject.ts';

/** About two 7B models at four bits. */
const comfortableMiB = 10 * 1024;

export async function stateFolder({ layout }: Subject): Promise<Finding | Finding[]> {
  const { stateDir, envFile, secretsFile, tokenFile } = layout;
  for (const folder of stateFolders(layout)) requireWritable(await nearestExisting(folder));
  if (existsSync(tokenFile)) readOwnerToken(layout);
  // In a private folder, a file's own mode does not matter.
  const secrets = isOpenToOthers(stateDir) ? [stateDir, secretsFile, tokenFile, envFile] : [envFile];
  return [
    ok(existsSync(stateDir) ? `${stateDir} can be written.` : `${stateDir} will be made at the first start.`),
    ...secrets
      .filter(isOpenToOthers)
      .map((path) => warning(`Other users have access to ${path}.`, `Run \`chmod go-rwx "${path}"\`.`)),
  ];
}

export async function modelStore({ layout: { modelsDir } }: Subject): Promise<Finding> {
  await checkRoom(modelsDir, 1);
  const freeMiB = (await freeBytes(modelsDir)) / MiB;
  const room = `${sizeInWords(freeMiB)} free for ${modelsDir}`;
  return freeMiB < comfortableMiB ? warning(`Only ${room}.`, makeRoom) : ok(`${room}.`);
}

export function grantedFolders({ live, shares }: Subject): Finding | Finding[] {
  const policy = live?.agents.writePolicy;
  const { workspaceCwd, allowlist = [] } = shares?.['fs-writer'] ?? {};
  const folders = policy?.allowedDirectories ?? [workspaceCwd || [], allowlist].flat();
  const findings = [...new Set(folders)].map((path) =>
    isFolder(expandHome(path))
      ? ok(path)
      : warning(
          `${path} is granted, but is not a folder.`,
          `Put it back, or take it out ${policy ? 'with remove_allowed_dir' : 'of the settings that name it'}.`,
        ),
  );
  if (policy?.note) findings.push(fromReason(warning, policy.note, 'Correct the setting that names it.'));
  return policy && findings.length === 0 ? ok('None is granted.') : findings;
}

function requireWritable(folder: string): void {
  if (!isFolder(folder))
    throw new OrchestratorError('conflict', `${folder} is not a folder.`, 'Move it away, or name another folder.');
  try {
    accessSync(folder, constants.R_OK | constants.W_OK | constants.X_OK);
  } catch (error) {
    throw explainDiskError(error, folder);
  }
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** Windows has no such modes. */
function isOpenToOthers(path: string): boolean {
  return process.platform !== 'win32' && existsSync(path) && (statSync(path).mode & 0o077) !== 0;
}
