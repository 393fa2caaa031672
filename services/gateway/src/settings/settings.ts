import { chmodSync, existsSync, unwatchFile, watchFile } from 'node:fs';
import { basename } from 'node:path';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import {
  Bus,
  type Environment,
  readEnvFile,
  readSettingsFile,
  reportProblem,
  ServiceContext,
  writePrivateFile,
  writeSettingsFile,
} from '@orchestrator/common';
import {
  type Config,
  configSchema,
  type ConfigStatus,
  OrchestratorError,
  parseJson,
  type Shares,
} from '@orchestrator/proto';
import * as z from 'zod';
import { GatewayOptions } from '../gateway-options.ts';
import { parseConfig } from './parse-config.ts';
import { sharesOf } from './shares.ts';

/** Polling sees a file through renames, bind mounts and network drives, where change events go missing. */
const pollMs = 300;
/** An editor may empty a file before it writes it. */
const settleMs = 100;

const allowlistSchema = z.object({ directories: z.array(z.string().trim()).default([]) });

/** The config and the keys, kept current with their files. */
@Injectable()
export class Settings implements OnApplicationBootstrap, OnModuleDestroy {
  /** With a config that is broken from the start there are no backends: discovery would hide the fault. */
  shares: Shares = sharesOf(configSchema.parse({}), { AGENT_ORCHESTRATOR_DISCOVERY: 'off' });
  status: ConfigStatus;
  private lastGood: Config | undefined;
  private settling: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly options: GatewayOptions,
  ) {
    this.status = this.load();
  }

  onApplicationBootstrap(): void {
    for (const file of this.files()) {
      watchFile(file, { interval: pollMs }, () => {
        clearTimeout(this.settling);
        this.settling = setTimeout(() => this.reload(), settleMs);
      });
    }
    this.announce();
  }

  onModuleDestroy(): void {
    clearTimeout(this.settling);
    for (const file of this.files()) unwatchFile(file);
  }

  /** Edits the config as it is on disk now, and puts the result in force at once. */
  saveConfig(edit: (text: string) => string): void {
    const { configFile } = this.context.layout;
    const text = readSettingsFile(configFile) ?? '';
    const edited = edit(text);
    const [error] = parseConfig(basename(configFile), edited, this.variables()).errors;
    if (error) throw new OrchestratorError('conflict', `The config cannot be saved: ${error}.`, 'Mend that first.');
    if (edited !== text) writeSettingsFile(configFile, edited);
    this.reload();
  }

  /** An empty value takes it out. The names are the same secret's, and the first is the one written. */
  saveSecret(names: [string, ...string[]], value: string): void {
    const { secretsFile } = this.context.layout;
    const isOurs = (line: string): boolean =>
      names.includes(/^\s*(?:export )?(\w+)\s*=/.exec(line)?.[1]?.toUpperCase() ?? '');
    const others = (readSettingsFile(secretsFile) ?? '')
      .split('\n')
      .filter((line) => !isOurs(line))
      .join('\n')
      .trimEnd();
    writePrivateFile(
      secretsFile,
      [others, value && `${names[0]}=${value}`]
        .filter(Boolean)
        .map((part) => `${part}\n`)
        .join(''),
    );
    this.reload();
  }

  private reload(): void {
    this.status = this.load();
    this.announce();
  }

  private files(): string[] {
    const { configFile, envFile, secretsFile, allowlistFile } = this.context.layout;
    return [configFile, envFile, secretsFile, allowlistFile];
  }

  private announce(): void {
    this.bus.publish('settings.changed', {});
    this.bus.publish('events', { type: 'catalog.changed' });
  }

  private load(): ConfigStatus {
    const { log, layout } = this.context;
    const status: ConfigStatus = { file: basename(layout.configFile), errors: [], warnings: [] };
    try {
      const variables = this.variables();
      const { config, errors, warnings } = parseConfig(status.file, this.configText(variables), variables);
      Object.assign(status, { errors, warnings });
      this.lastGood = config ?? this.lastGood;
      if (this.lastGood) this.shares = sharesOf(this.lastGood, variables, this.allowlist(status));
    } catch (cause) {
      const { error, nextStep } = reportProblem(log, cause);
      status.errors.push(`${error} ${nextStep}`);
    }
    for (const error of status.errors) log.error(error);
    for (const warning of status.warnings) log.warn(warning);
    return status;
  }

  private variables(): Environment {
    const { envFile, secretsFile } = this.context.layout;
    if (existsSync(secretsFile)) chmodSync(secretsFile, 0o600);
    const fromShell = Object.entries(this.options.environment).filter(([, value]) => value);
    return { ...readEnvFile(envFile), ...Object.fromEntries(fromShell), ...readEnvFile(secretsFile) };
  }

  /** Folders that the owner has listed in a file. It is read, and never written. */
  private allowlist({ warnings }: ConfigStatus): string[] {
    const { allowlistFile } = this.context.layout;
    const listed = allowlistSchema.safeParse(parseJson(readSettingsFile(allowlistFile) ?? '{}'));
    if (!listed.success)
      warnings.push(
        `${basename(allowlistFile)} is not JSON of the form {"directories": ["/a/folder"]}, and is ignored`,
      );
    return listed.data?.directories ?? [];
  }

  /** Having no config is normal, unless one was asked for by name. */
  private configText(variables: Environment): string {
    const { configFile } = this.context.layout;
    const text = readSettingsFile(configFile);
    if (text !== undefined || !variables.AGENT_ORCHESTRATOR_CONFIG) return text ?? '';
    throw new OrchestratorError(
      'not_found',
      `AGENT_ORCHESTRATOR_CONFIG names ${configFile}, which does not exist.`,
      'Create it or unset the variable. Under compose, give a path relative to the checkout.',
    );
  }
}
