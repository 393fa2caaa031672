import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { ServiceName } from '@orchestrator/proto';

export type Environment = Readonly<Record<string, string | undefined>>;

export function isSecretName(variable: string): boolean {
  return /KEY|TOKEN|SECRET|PASSWORD/i.test(variable);
}

/** Where a stack keeps things. Nothing here depends on the directory that a command is run in. */
export class Layout {
  /** The built product: code, GUI and migrations. */
  readonly distDir: string;
  readonly installDir: string;
  readonly homeDir: string;
  readonly stateDir: string;
  readonly modelsDir: string;
  /** Engines' official builds: `<engine>/<version>/`, in the store so that both the downloader and the host see them. */
  readonly enginesDir: string;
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
      resolve(base, (environment[name]?.trim() || fallback).replace(/^~(?=$|[/\\])/, homedir));
    this.distDir = distDir;
    this.installDir = resolve(distDir, '..');
    this.homeDir = path('AGENT_ORCHESTRATOR_HOME', this.installDir, '.');
    this.stateDir = path('AGENT_ORCHESTRATOR_STATE_DIR', this.homeDir, '.orchestrator');
    this.modelsDir = path('AGENT_ORCHESTRATOR_MODELS_DIR', this.homeDir, join(this.stateDir, 'models'));
    this.enginesDir = join(this.modelsDir, '.engines');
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

  /** A folder per service, so that a container can mount its own and no other. */
  serviceDir(service: ServiceName | 'nats'): string {
    return join(this.stateDir, 'services', service);
  }
}
