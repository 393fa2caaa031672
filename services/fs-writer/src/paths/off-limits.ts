import { basename, dirname, join, sep } from 'node:path';
import { type Layout, outerDirOf } from '@orchestrator/common/disk';
import { OrchestratorError } from '@orchestrator/proto';
import { contains, realPath } from './confine.ts';

/** In any spelling that a file system takes for the same name. */
const internals = /(^|\/)(\.git|git~1|\.hg|\.svn|\.orchestrator|write-allowlist\.json)[. ]*(:[^/]*)?(\/|$)/i;
const secretFolders = /(^|\/)\.(ssh|gnupg|aws|azure|kube|docker)(\/|$)/i;
const secretNames =
  /(^|\/)([^/]*\.env|\.env[.-][^/]*|\.envrc|\.(npmrc|netrc|pypirc|pgpass|git-credentials|vault-token)|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|\.?credentials(\.json)?|gui\.secret|[^/]*\.(key|p12|pfx|ppk|jks|keystore|kdbx|tfstate))$/i;
const examples = /[.-](example|sample|template|dist)$/i;
/** Between the marker and the key may be headers, or the quotes and escapes of source code. */
const privateKey = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[^]{0,300}?[A-Za-z\d+/]{40}/;

export function isSecretName(path: string): boolean {
  return secretFolders.test(path) || (secretNames.test(path) && !examples.test(path));
}

export function holdsPrivateKey(bytes: Buffer): boolean {
  // UTF-16 is ASCII with NULs between.
  return privateKey.test(bytes.toString('latin1').replaceAll('\0', ''));
}

export function secretRefusal(path: string): OrchestratorError {
  return new OrchestratorError(
    'forbidden',
    `${path} may hold secrets, so models cannot read or change it.`,
    'Ask the user to do that part.',
  );
}

/** The places that no model reads or writes, in whichever granted folder they lie. */
export class OffLimits {
  private readonly always: string[];
  private readonly checkouts: string[];

  constructor({
    installDir,
    hostHomeDir,
    stateDir,
    hostStateDir,
    configFile,
    envFile,
    advertiseDir,
    enginesDir,
    updatesDir,
  }: Layout) {
    // Both where a link is and where it leads.
    const places = (...paths: (string | undefined)[]): string[] =>
      paths.flatMap((path) => (path ? [path, realPath(path) ?? path] : []));
    // npm puts the Node and the addons that an installed copy runs beside it.
    const packages = basename(dirname(installDir)) === 'node_modules' ? dirname(installDir) : undefined;
    this.always = places(
      packages,
      stateDir,
      hostStateDir,
      configFile,
      envFile,
      advertiseDir,
      enginesDir,
      updatesDir,
    ).map(folded);
    this.checkouts = places(outerDirOf(installDir), hostHomeDir).map(folded);
  }

  /** Takes a real, absolute path. The checkout's `workspace` folder is the user's. */
  covers(path: string): boolean {
    const name = folded(path);
    if (internals.test(name.replaceAll(sep, '/').replaceAll(/\p{Cf}/gu, ''))) return true;
    const within = (place: string): boolean => name.startsWith(place) && contains(place, name);
    return (
      this.always.some(within) ||
      this.checkouts.some((checkout) => within(checkout) && !within(join(checkout, 'workspace')))
    );
  }

  require(root: string, path: string): void {
    if (!this.covers(join(root, path))) return;
    throw new OrchestratorError(
      'forbidden',
      `${path} belongs to version control or to the orchestrator, and is closed to models.`,
      'Leave it alone.',
    );
  }
}

/** On macOS and Windows, a name in another case is the same file. */
function folded(path: string): string {
  return path.toLowerCase();
}
