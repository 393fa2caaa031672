import { createHmac } from 'node:crypto';
import { basename } from 'node:path';
import { Injectable } from '@nestjs/common';
import { Bus, readOwnerToken, ServiceContext } from '@orchestrator/common';
import {
  type Config,
  type ConfigCheck,
  type ConfigFile,
  type ConfigFinding,
  type Input,
  limits,
  MiB,
  type Operations,
  OrchestratorError,
  owner,
  procedures,
} from '@orchestrator/proto';
import { HiddenKeys } from './hidden-keys.ts';
import { keyMoves } from './key-moves.ts';
import { Settings } from './settings.ts';
import { YamlSource } from './yaml-source.ts';

/** The config as text, for an editor. */
@Injectable()
export class ConfigFileEdits {
  constructor(
    private readonly bus: Bus,
    private readonly context: ServiceContext,
    private readonly settings: Settings,
  ) {}

  read(): ConfigFile {
    const text = this.settings.configText();
    return { path: this.context.layout.configFile, text: this.keysIn(text).shown, revision: this.revisionOf(text) };
  }

  async check(given: string): Promise<ConfigCheck> {
    const text = normalised(given);
    const { config, ...check } = this.judge(text, this.keysIn(this.settings.configText()));
    const findings = [...check.findings, ...(config ? await this.lostServers(config, text) : [])];
    return { ...check, findings: findings.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)) };
  }

  save({ text: given, revision, key_moves: agreed }: Input<Operations['save_config']>): ConfigFile {
    const text = normalised(given);
    this.settings.saveConfig((onDisk) => {
      if (this.revisionOf(onDisk) !== revision)
        throw new OrchestratorError(
          'conflict',
          'The config has changed on disk since you read it.',
          'Look at that change, then save again.',
        );
      const keys = this.keysIn(onDisk);
      const { findings, keyMoves: moves } = this.judge(text, keys);
      const error = findings.find(({ severity }) => severity === 'error');
      if (error)
        throw new OrchestratorError(
          'invalid_input',
          `The config is not saved. ${error.line ? `Line ${String(error.line)}: ` : ''}${error.message}.`,
          'Mend that first.',
        );
      const unseen = moves.filter((move) => !agreed.includes(move));
      if (unseen.length > 0)
        throw new OrchestratorError(
          'conflict',
          `The config is not saved, as it would send ${unseen.join(', and ')}.`,
          'Take the key out there, or agree to it: `key_moves`, or `--send-keys` on the command line.',
        );
      return keys.restore(text);
    });
    return this.read();
  }

  private judge(text: string, keys: HiddenKeys): ConfigCheck & { config?: Config | undefined } {
    const restored = keys.restore(text);
    const { config, errors, warnings } = this.settings.parse(restored);
    const moves = config ? keyMoves(this.settings.config, config, this.settings.variables(), keys.values) : [];
    const source = new YamlSource(this.file, text);
    const sent = moves.map(({ section, id, key, origin }) => source.at([section, id], `will send ${key} to ${origin}`));
    return {
      config,
      findings: [
        ...keys.findings(text),
        ...errors.map((message) => this.finding('error', message)),
        ...[...warnings, ...sent].map((message) => this.finding('warning', message)),
      ],
      keyMoves: [...new Set(moves.map(({ key, origin }) => `${key} to ${origin}`))],
    };
  }

  /** Listing a first backend ends discovery. */
  private async lostServers({ backends }: Config, text: string): Promise<ConfigFinding[]> {
    const endsDiscovery = Object.values(backends).some((backend) => !('serve' in backend));
    if (!endsDiscovery || !this.settings.shares.router.backends.some(({ discovered }) => discovered)) return [];
    const catalog = await this.bus.call(procedures.catalog, {}, { caller: owner }).catch(() => undefined);
    const source = new YamlSource(this.file, text);
    return (catalog?.backends ?? [])
      .filter(({ discovered, id }) => discovered && !Object.hasOwn(backends, id))
      .map(({ id, baseUrl = '' }) =>
        source.at(['backends'], `ends discovery, so list ${id} (${baseUrl}) too, to keep it`),
      )
      .map((message) => this.finding('warning', message));
  }

  /** The parser's messages begin with `file:line:`. */
  private finding(severity: ConfigFinding['severity'], placed: string): ConfigFinding {
    const [, line, message = placed] = /^:(?:(\d+):)? (.*)/s.exec(placed.slice(this.file.length)) ?? [];
    return { severity, line: line ? Number(line) : undefined, message };
  }

  private get file(): string {
    return basename(this.context.layout.configFile);
  }

  private keysIn(text: string): HiddenKeys {
    return new HiddenKeys(text, this.settings.variables(), readOwnerToken(this.context.layout));
  }

  private revisionOf(text: string): string {
    return createHmac('sha256', readOwnerToken(this.context.layout)).update(text).digest('hex').slice(0, 24);
  }
}

/** The file keeps its own kind of line ending, whichever the editor sends. */
function normalised(text: string): string {
  const lines = text.replaceAll(/\r\n?/g, '\n');
  // Counted as CRLF, which the file may have.
  if (Buffer.byteLength(lines.replaceAll('\n', '\r\n')) <= limits.configBytes) return lines;
  throw new OrchestratorError(
    'too_large',
    `The config is over the limit of ${String(limits.configBytes / MiB)} MiB.`,
    'Make it shorter.',
  );
}
