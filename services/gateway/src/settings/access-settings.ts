import { resolve } from 'node:path';
import type { Environment } from '@orchestrator/common';
import { type Config, listenHostSchema } from '@orchestrator/proto';

export interface LdapSettings {
  url: string;
  /** With `{username}`, the user binds as that. Without, it is the account that searches for them. */
  bindDn: string;
  bindPassword: string;
  baseDn: string;
  filter: string;
  allowedGroups: string[];
  verifiesCertificate: boolean;
  caFile: string;
}

export interface RadiusSettings {
  host: string;
  port: number;
  secret: string;
  allowedFilterIds: string[];
}

export interface AccessSettings {
  listenHost: string;
  listenVariable?: string | undefined;
  loopbackGuests: boolean;
  ldap?: LdapSettings | undefined;
  radius?: RadiusSettings | undefined;
  /** What they are about stays shut. */
  problems: string[];
}

export const allShut: AccessSettings = { listenHost: 'loopback', loopbackGuests: false, problems: [] };

const prefix = 'AGENT_ORCHESTRATOR_';

/** Each port has a variable of its own, and goes by the other's if that is all there is. */
export function listenHostIn(
  variables: Environment,
  mcpOnly = false,
): { variable: string; host?: string | undefined; fault?: string | undefined } | undefined {
  const variable = (mcpOnly ? ['MCP', 'GUI'] : ['GUI', 'MCP'])
    .map((door) => `${prefix}${door}_HOST`)
    .find((name) => variables[name]?.trim());
  if (!variable) return undefined;
  const { data: host, error } = listenHostSchema.safeParse(variables[variable]);
  return { variable, host, fault: error && `${variable} ${error.issues[0]?.message ?? ''}.` };
}

/** With no config, as when it is broken from the start, what it would have forbidden is not known. */
export function accessSettingsOf(
  config: Config | undefined,
  variables: Environment,
  homeDir: string,
  mcpOnly?: boolean,
): AccessSettings {
  const problems: string[] = [];
  const value = (name: string): string => variables[prefix + name]?.trim() ?? '';
  /** Undefined, with a problem noted, if any of the faults holds. */
  const unless = <Settings>(settings: Settings, faults: Record<string, boolean>): Settings | undefined => {
    const found = Object.keys(faults).filter((fault) => faults[fault]);
    problems.push(...found);
    return found.length > 0 ? undefined : settings;
  };
  const methods = listOf(value('MCP_AUTH').toLowerCase(), /[\s,;]+/).filter((method) => method !== 'local-token');
  if (methods.some((method) => method !== 'ldap' && method !== 'radius'))
    problems.push(`${prefix}MCP_AUTH may name only local-token, ldap and radius.`);
  const listen = listenHostIn(variables, mcpOnly);
  if (listen?.fault) problems.push(listen.fault);

  const groups = value('LDAP_ALLOWED_GROUPS');
  const ldap: LdapSettings = {
    url: value('LDAP_URL'),
    bindDn: value('LDAP_BIND_DN'),
    bindPassword: variables.LDAP_BIND_PASSWORD ?? '',
    baseDn: value('LDAP_BASE_DN'),
    filter: value('LDAP_FILTER') || '(|(sAMAccountName={username})(uid={username}))',
    // A DN has commas of its own.
    allowedGroups: listOf(groups, groups.includes('=') ? /(?<!\\)[;|]/ : /[,;|]/),
    verifiesCertificate: !/^(0|false|no|off)$/i.test(value('LDAP_TLS_REJECT_UNAUTHORIZED')),
    caFile: value('LDAP_CA_FILE') && resolve(homeDir, value('LDAP_CA_FILE')),
  };
  const bindsAsUser = ldap.bindDn.includes('{username}');
  const radius: RadiusSettings = {
    host: value('RADIUS_HOST'),
    port: Number(value('RADIUS_PORT') || 1812),
    secret: variables.RADIUS_SECRET ?? '',
    allowedFilterIds: listOf(value('RADIUS_ALLOWED_FILTER_IDS'), /[,;|]/),
  };
  return {
    listenHost: (listen ? listen.host : config?.mcp?.listenHost) ?? 'loopback',
    listenVariable: listen?.variable,
    loopbackGuests: methods.length === 0 && config !== undefined && config.mcp?.guests !== false,
    ldap: methods.includes('ldap')
      ? unless(ldap, {
          [`${prefix}LDAP_URL must be an ldaps:// address; plain ldap:// would show passwords.`]:
            URL.parse(ldap.url)?.protocol !== 'ldaps:',
          [`${prefix}LDAP_BIND_DN must hold {username}, or name an account whose password is in LDAP_BIND_PASSWORD.`]:
            !bindsAsUser && !(ldap.bindDn && ldap.bindPassword),
          [`${prefix}LDAP_BASE_DN is needed to find users.`]:
            !ldap.baseDn && (!bindsAsUser || (!ldap.bindDn.includes('=') && groups !== '')),
          [`${prefix}LDAP_FILTER must hold {username}.`]: !ldap.filter.includes('{username}'),
          [`${prefix}LDAP_ALLOWED_GROUPS names no group.`]: groups !== '' && ldap.allowedGroups.length === 0,
        })
      : undefined,
    radius: methods.includes('radius')
      ? unless(radius, {
          [`${prefix}RADIUS_HOST is not set.`]: !radius.host,
          [`${prefix}RADIUS_PORT must be a port.`]:
            !Number.isInteger(radius.port) || radius.port < 1 || radius.port > 65_535,
          'RADIUS_SECRET is not set.': !radius.secret,
        })
      : undefined,
    problems,
  };
}

function listOf(text: string, separator: RegExp): string[] {
  return text
    .split(separator)
    .map((entry) => entry.trim())
    .filter(Boolean);
}
