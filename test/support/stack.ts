import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import getPort from 'get-port';
import { stringify } from 'yaml';
import { Doors } from './doors.ts';
import { Program } from './program.ts';

export const repository = join(import.meta.dirname, '..', '..');

export function scratchFolder(name: string) {
  return realpathSync(mkdtempSync(join(tmpdir(), `orchestrator-${name}-`)));
}

export interface StackOptions {
  backends?: Record<string, object>;
  env?: Record<string, string>;
}

/** The built product, with a home, state folder and port of its own. */
export class Stack extends Doors {
  readonly home = scratchFolder('home');
  readonly stateDir = join(this.home, '.orchestrator');
  readonly env: Record<string, string | undefined>;
  launcher!: Program;

  private constructor(port: number, { backends, env }: StackOptions) {
    super(port);
    this.env = {
      PATH: process.env.PATH,
      HOME: this.home,
      // As `npm start` sets it.
      NODE_COMPILE_CACHE: join(repository, '.cache', 'compiled'),
      DOCKER_HOST: `unix://${this.home}/docker.sock`,
      AGENT_ORCHESTRATOR_HOME: this.home,
      AGENT_ORCHESTRATOR_GUI_PORT: String(port),
      AGENT_ORCHESTRATOR_DISCOVERY: 'off',
      // Nothing leaves this computer.
      HF_ENDPOINT: `${this.origin}/no-hub`,
      AGENT_ORCHESTRATOR_RELEASES_URL: `${this.origin}/no-hub`,
      ...env,
    };
    if (backends) this.writeConfig(stringify({ backends }));
  }

  static async prepare(options: StackOptions = {}) {
    return new Stack(await getPort({ host: '127.0.0.1' }), options);
  }

  static async start(options: StackOptions = {}) {
    return (await Stack.prepare(options)).launch();
  }

  get token() {
    return readFileSync(join(this.stateDir, 'gui.secret'), 'utf8').trim();
  }

  cli(args: string[], env: Record<string, string> = {}) {
    return new Program(process.execPath, [join(repository, 'dist', 'cli.js'), ...args], {
      env: { ...this.env, ...env },
    });
  }

  /** A command that ends by itself. */
  async run(...args: string[]) {
    const program = this.cli(args);
    return { code: await program.exited, output: program.output };
  }

  async launch(launcher = this.cli(['start'])) {
    this.launcher = launcher;
    await launcher.prints(/MCP +http/);
    return this;
  }

  writeConfig(text: string | Buffer) {
    writeFileSync(join(this.home, 'agents.config.yaml'), text);
  }

  /** The JSON lines logged so far. */
  logs() {
    const lines = this.launcher.output.split('\n').slice(0, -1);
    return lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line) as Record<string, unknown>);
  }

  async dispose() {
    await this.closeDoors();
    await (this.launcher as Program | undefined)?.end();
    rmSync(this.home, { recursive: true, force: true });
  }
}
