import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { product, type ServiceName } from '@orchestrator/proto';

export type Environment = Readonly<Record<string, string | undefined>>;

export function isSecretName(variable: string): boolean {
  return /KEY|TOKEN|SECRET|PASSWORD/i.test(variable);
}

/** Where this system has programs keep a user's data. */
export function userDataDir({ XDG_DATA_HOME: xdg = '', LOCALAPPDATA: local }: Environment): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  if (process.platform === 'win32') return local || join(homedir(), 'AppData', 'Local');
  // The XDG specification says to ignore a relative one.
  return isAbsolute(xdg) ? xdg : join(homedir(), '.local', 'share');
}

function howInstalled(installDir: string): Layout['installedAs'] {
  if (['node', 'node.exe'].some((name) => existsSync(join(installDir, 'runtime', 'bin', name)))) return 'archive';
  return existsSync(join(installDir, 'services')) ? 'checkout' : 'package';
}

/** The folder that the user unpacked, in whose `versions/` an updated copy lies. */
export function outerDirOf(installDir: string): string {
  const outer = dirname(dirname(installDir));
  return basename(dirname(installDir)) === 'versions' && howInstalled(outer) === 'archive' ? outer : installDir;
}

const checkoutCommands: Partial<Record<string, string>> = { start: 'npm start', stop: 'npm run gui:stop' };

/** Where a stack keeps things. Nothing here depends on the directory that a command is run in. */
export class Layout {
  /** The built product: code, GUI and migrations. */
  readonly distDir: string;
  readonly installDir: string;
  readonly installedAs: 'archive' | 'checkout' | 'package';
  /** The programs that come with this copy. */
  readonly runtimeDir: string;
  /** The checkout, or else a folder of the user's, which outlives the installed copy. */
  readonly homeDir: string;
  readonly stateDir: string;
  /** Programs that were fetched, so it is always a place that is closed to models. */
  readonly cacheDir: string;
  readonly modelsDir: string;
  /** Engines' official builds: `<engine>/<version>/`, in the store so that both the downloader and the host see them. */
  readonly enginesDir: string;
  /** Downloaded updates: `<app>/<version>/`, in the store for the same reason. */
  readonly updatesDir: string;
  readonly advertiseDir: string;
  readonly configFile: string;
  readonly envFile: string;
  readonly secretsFile: string;
  readonly tokenFile: string;
  readonly allowlistFile: string;
  /** In a container: where the checkout and the state folder are on the host, and the one folder of the user's in view. */
  readonly hostHomeDir: string | undefined;
  readonly hostStateDir: string | undefined;
  readonly mountedRoot: string | undefined;

  constructor(distDir: string, environment: Environment) {
    const path = (name: string, base: string, fallback: string): string =>
      resolve(base, expandHome(environment[name]?.trim() || fallback));
    this.distDir = distDir;
    this.installDir = resolve(distDir, '..');
    this.installedAs = howInstalled(this.installDir);
    this.runtimeDir = join(this.installDir, 'runtime', 'bin');
    const isCheckout = this.installedAs === 'checkout';
    const usualHome = isCheckout ? this.installDir : join(userDataDir(environment), product.name);
    this.homeDir = path('AGENT_ORCHESTRATOR_HOME', usualHome, '.');
    this.stateDir = path('AGENT_ORCHESTRATOR_STATE_DIR', this.homeDir, '.orchestrator');
    this.cacheDir = join(isCheckout ? this.installDir : this.stateDir, '.cache');
    this.modelsDir = path('AGENT_ORCHESTRATOR_MODELS_DIR', this.homeDir, join(this.stateDir, 'models'));
    this.enginesDir = join(this.modelsDir, '.engines');
    this.updatesDir = join(this.modelsDir, '.updates');
    // Late looks in ~/.config on macOS and Windows too.
    this.advertiseDir = join(path('XDG_CONFIG_HOME', this.homeDir, '~/.config'), 'agent-orchestrator');
    this.configFile = path('AGENT_ORCHESTRATOR_CONFIG', this.homeDir, 'agents.config.yaml');
    this.envFile = join(this.homeDir, '.env');
    this.secretsFile = join(this.stateDir, 'secrets.env');
    this.tokenFile = join(this.stateDir, 'gui.secret');
    this.allowlistFile = path(
      'AGENT_ORCHESTRATOR_ALLOWLIST',
      this.homeDir,
      join(this.stateDir, 'write-allowlist.json'),
    );
    this.hostHomeDir = environment.AGENT_ORCHESTRATOR_HOST_HOME;
    this.hostStateDir = environment.AGENT_ORCHESTRATOR_HOST_STATE_DIR;
    this.mountedRoot = environment.AGENT_ORCHESTRATOR_MOUNTED_ROOT?.replace(/(?<=.)\/+$/, '');
  }

  /** What the user types to run one of our commands, for a message. */
  command(words: string): string {
    // A container's stack was started from a checkout.
    if (this.installedAs === 'checkout' || this.hostHomeDir !== undefined)
      return `\`${checkoutCommands[words] ?? `npm run cli -- ${words}`}\``;
    const program =
      this.installedAs === 'archive' ? join(outerDirOf(this.installDir), 'bin', product.name) : product.name;
    return `\`${program.includes(' ') ? `"${program}"` : program} ${words}\``;
  }

  /** A folder per service, so that a container can mount its own and no other. */
  serviceDir(service: ServiceName | 'nats'): string {
    return join(this.stateDir, 'services', service);
  }
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, homedir);
}
