// What a command needs to read the settings as the gateway does, without starting it.
export * from './access-settings.ts';
export * from './discovery.ts';
export * from './first-config.ts';
export * from './hub-settings.ts';
export { aliasesOf } from './keys.ts';
export { parseConfig } from './parse-config.ts';
export * from './settings-files.ts';
export * from './shares.ts';
