import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Environment, expandHome } from '@orchestrator/common/disk';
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
/** The list of who is allowed comes first. */
const knownNames = {
  ldap: ['ALLOWED_GROUPS', 'URL', 'BIND_DN', 'BASE_DN', 'FILTER', 'CA_FILE', 'TLS_REJECT_UNAUTHORIZED'],
  radius: ['ALLOWED_FILTER_IDS', 'HOST', 'PORT'],
} as const;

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

  for (const [method, address] of [
    ['ldap', 'LDAP_URL'],
    ['radius', 'RADIUS_HOST'],
  ] as const)
    if (value(address) && !methods.includes(method))
      problems.push(`${prefix}${address} is set, but ${prefix}MCP_AUTH does not name ${method}.`);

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
    caFile: value('LDAP_CA_FILE') && resolve(homeDir, expandHome(value('LDAP_CA_FILE'))),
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
          [`${prefix}LDAP_CA_FILE names ${ldap.caFile}, which does not exist.`]:
            ldap.caFile !== '' && !existsSync(ldap.caFile),
          ...slipsIn(variables, 'ldap', ldap.allowedGroups),
        })
      : undefined,
    radius: methods.includes('radius')
      ? unless(radius, {
          [`${prefix}RADIUS_HOST is not set.`]: !radius.host,
          [`${prefix}RADIUS_PORT must be a port.`]:
            !Number.isInteger(radius.port) || radius.port < 1 || radius.port > 65_535,
          'RADIUS_SECRET is not set.': !radius.secret,
          ...slipsIn(variables, 'radius', radius.allowedFilterIds),
        })
      : undefined,
    problems,
  };
}

/** No list allows every user, so a list that has gone astray must not pass for none. */
function slipsIn(variables: Environment, method: 'ldap' | 'radius', allowed: string[]): Record<string, boolean> {
  const family = `${method.toUpperCase()}_`;
  const known = knownNames[method].map((name) => prefix + family + name);
  const list = prefix + family + knownNames[method][0];
  const strays = Object.keys(variables).filter(
    (name) =>
      (name.startsWith(prefix + family) || name.startsWith(`${family}ALLOW`)) &&
      variables[name] &&
      !known.includes(name),
  );
  return {
    ...Object.fromEntries(
      strays.map((name) => [`${name} is not a known setting. See docs/security.md for the names.`, true]),
    ),
    [`${list} is empty. Remove it to allow every user, or put its value in quotes.`]:
      variables[list] !== undefined && allowed.length === 0,
  };
}

function listOf(text: string, separator: RegExp): string[] {
  return text
    .split(separator)
    .map((entry) => entry.trim())
    .filter(Boolean);
}
