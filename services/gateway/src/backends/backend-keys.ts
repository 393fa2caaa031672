import { Injectable } from '@nestjs/common';
import { readEnvFile, ServiceContext } from '@orchestrator/common';
import type { BackendDetails, BackendSettings } from '@orchestrator/proto';
import { aliasesOf } from '../settings/keys.ts';
import { Settings } from '../settings/settings.ts';
import { isOwnKeyName } from './key-names.ts';

/** The last four characters of a shorter key would give too much of it away. */
const shortestHinted = 20;

/** The backends' keys in secrets.env. */
@Injectable()
export class BackendKeys {
  constructor(
    private readonly context: ServiceContext,
    private readonly settings: Settings,
  ) {}

  describe({ apiKey, secretNames }: BackendSettings): BackendDetails['key'] {
    if (!apiKey) return undefined;
    const masked = `••••${apiKey.length >= shortestHinted ? apiKey.slice(-4) : ''}`;
    const variables = this.settings.variables();
    const name = secretNames.find((one) => variables[one]?.trim() === apiKey);
    if (!name) return { masked, source: 'config' };
    const { secretsFile, envFile } = this.context.layout;
    if (name in readEnvFile(secretsFile)) return { masked, name, source: 'secrets.env' };
    return { masked, name, source: readEnvFile(envFile)[name] === variables[name] ? '.env' : 'environment' };
  }

  /** An empty key takes it out. */
  save(name: string, key: string): void {
    this.settings.saveSecret([name, ...(aliasesOf(name)[0] === name ? aliasesOf(name) : [])], key);
  }

  /** Takes a key out, unless something else still reads it. */
  withdraw(name: string, from: string): void {
    if (this.settings.refersTo(name)) return;
    const readers = this.settings.shares.router.backends.filter(({ secretNames }) => secretNames.includes(name));
    if (readers.length === 0 || readers.some(({ id }) => id === from)) this.save(name, '');
  }

  /** Takes out what was saved for this backend alone, once the config no longer names it. */
  forgetUnused({ secretNames }: BackendSettings): void {
    const text = this.settings.configText();
    for (const name of secretNames) if (isOwnKeyName(name) && !text.includes(name)) this.save(name, '');
  }
}
