import { chmodSync, existsSync, unwatchFile, watchFile } from 'node:fs';
import { basename } from 'node:path';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import {
  Bus,
  type Environment,
  readSettingsFile,
  reportProblem,
  ServiceContext,
  writePrivateFile,
  writeSettingsFile,
} from '@orchestrator/common';
import {
  type BackendSettings,
  type Config,
  configSchema,
  type ConfigStatus,
  OrchestratorError,
  type Shares,
} from '@orchestrator/proto';
import { GatewayOptions } from '../gateway-options.ts';
import { type AccessSettings, accessSettingsOf, allShut } from './access-settings.ts';
import { hubSettings } from './hub-settings.ts';
import { parseConfig, type ParsedConfig } from './parse-config.ts';
import { blankVariables, readAllowlist, readConfig, readVariables } from './settings-files.ts';
import { settingsFor, sharesOf } from './shares.ts';

/** Polling sees a file through renames, bind mounts and network drives, where change events go missing. */
const pollMs = 300;
/** An editor may empty a file before it writes it. */
const settleMs = 100;

/** The config and the keys, kept current with their files. */
@Injectable()
export class Settings implements OnApplicationBootstrap, OnModuleDestroy {
  /** With a config that is broken from the start there are no backends: discovery would hide the fault. */
  shares: Shares = sharesOf(configSchema.parse({}), { AGENT_ORCHESTRATOR_DISCOVERY: 'off' });
  status: ConfigStatus;
  /** The last good one. */
  config: Config | undefined;
  access: AccessSettings = allShut;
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

  configText(): string {
    return readSettingsFile(this.context.layout.configFile) ?? '';
  }

  refersTo(variable: string): boolean {
    return this.configText().includes(`\${${variable}}`);
  }

  parse(text: string): ParsedConfig {
    return parseConfig(basename(this.context.layout.configFile), text, this.variables());
  }

  /** What a backend would be if the config had this entry. */
  settingsOfNew(id: string, entry: object): BackendSettings {
    const { data, error } = configSchema.safeParse({ backends: { entry } });
    if (data?.backends.entry) return settingsFor(id, data.backends.entry, this.variables());
    const faults = error?.issues.map(({ path, message }) => `${String(path.at(-1))} ${message}`) ?? [];
    throw new OrchestratorError('invalid_input', `For ${id}, ${faults.join('; ')}.`, 'Correct it and try again.');
  }

  /** Edits the config as it is on disk now, and puts the result in force at once. */
  saveConfig(edit: (text: string) => string): void {
    const text = this.configText();
    const edited = edit(text);
    const [error] = this.parse(edited).errors;
    if (error) throw new OrchestratorError('conflict', `The config cannot be saved: ${error}.`, 'Mend that first.');
    if (edited !== text) writeSettingsFile(this.context.layout.configFile, edited);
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

  reload(): void {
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
      // These come from variables alone, and a mirror must not be passed over because the config is broken.
      this.shares = { ...this.shares, 'model-downloader': hubSettings(variables) };
      const { config, errors, warnings } = readConfig(layout, variables);
      Object.assign(status, { errors, warnings });
      this.config = config ?? this.config;
      this.access = accessSettingsOf(
        this.config,
        { ...blankVariables(layout), ...variables },
        layout.homeDir,
        this.options.doors.mcpOnly,
      );
      status.errors.push(...this.access.problems);
      if (this.config) this.shares = sharesOf(this.config, variables, readAllowlist(layout, status.warnings));
    } catch (cause) {
      const { error, nextStep } = reportProblem(log, cause);
      status.errors.push(`${error} ${nextStep}`);
    }
    for (const error of status.errors) log.error(error);
    for (const warning of status.warnings) log.warn(warning);
    return status;
  }

  variables(): Environment {
    const { layout } = this.context;
    if (existsSync(layout.secretsFile)) chmodSync(layout.secretsFile, 0o600);
    return readVariables(layout, this.options.environment);
  }
}
