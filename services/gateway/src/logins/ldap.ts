import { readFileSync } from 'node:fs';
import { errorCode } from '@orchestrator/common';
import { Client, DN, type Entry, Filter, ResultCodeError } from 'ldapts';
import type { LdapSettings } from '../settings/access-settings.ts';

const patienceMs = 5000;
/** Result codes that say the server cannot answer now. Any other refusal of a user's bind is about that user. */
const busyCodes = [1, 3, 51, 52, 80];

/** Whether the directory knows this user by this password, and has them in an allowed group. Throws if it cannot say. */
export async function passesLdap(settings: LdapSettings, username: string, password: string): Promise<boolean> {
  // A bind with no password is anonymous, and many servers let it succeed.
  if (!password) return false;
  const { url, bindDn, bindPassword, baseDn, filter, allowedGroups, verifiesCertificate, caFile } = settings;
  const tlsOptions = { rejectUnauthorized: verifiesCertificate, ...(caFile && { ca: readFileSync(caFile) }) };
  const client = new Client({ url, tlsOptions, timeout: patienceMs, connectTimeout: patienceMs });
  const onlyEntry = async (
    base: string,
    search: { scope: 'base' } | { scope: 'sub'; filter: string },
  ): Promise<Entry | undefined> => {
    const { searchEntries } = await client.search(base, { ...search, attributes: ['memberOf'], sizeLimit: 2 });
    return searchEntries.length === 1 ? searchEntries[0] : undefined;
  };
  const findUser = (): Promise<Entry | undefined> =>
    onlyEntry(baseDn, { scope: 'sub', filter: filter.replaceAll('{username}', () => Filter.escape(username)) });
  const bindsAs = (name: string, secret = password): Promise<boolean> =>
    // The library would take a name such as EXTERNAL for a SASL mechanism.
    client.bind({ toString: () => name } as DN, secret).then(
      () => true,
      (error: unknown) => {
        if (error instanceof ResultCodeError && !busyCodes.includes(error.code)) return false;
        throw error;
      },
    );
  try {
    if (!bindDn.includes('{username}')) {
      if (!(await bindsAs(bindDn, bindPassword)))
        throw new Error('It refused the account in LDAP_BIND_DN, or LDAP_BIND_PASSWORD.');
      const entry = await findUser();
      return entry !== undefined && (await bindsAs(entry.dn)) && isAllowed(entry, allowedGroups);
    }
    const name = bindDn.replaceAll('{username}', () => new DN({ x: username }).toString().slice('x='.length));
    if (!(await bindsAs(name))) return false;
    // The filter may find someone other than who has bound, so an entry that the bind names is read itself.
    return (
      allowedGroups.length === 0 ||
      isAllowed(await (bindDn.includes('=') ? onlyEntry(name, { scope: 'base' }) : findUser()), allowedGroups)
    );
  } catch (error) {
    if (!/CERT|SIGNATURE/.test(String(errorCode(error)))) throw error;
    throw new Error(
      `Its certificate is not trusted (${String(errorCode(error))}). Check LDAP_CA_FILE, and the host in LDAP_URL.`,
      { cause: error },
    );
  } finally {
    await client.unbind().catch(() => undefined);
  }
}

/** A group is named by its whole DN, or by its own name alone. */
function isAllowed(entry: Entry | undefined, allowedGroups: string[]): boolean {
  const folded = (dn: string): string => dn.toLowerCase().replaceAll(/\s*([,=])\s*/g, '$1');
  const memberships = Object.entries(entry ?? {}).flatMap(([name, values]) =>
    name.toLowerCase() === 'memberof' ? [values].flat().map((dn) => folded(dn.toString())) : [],
  );
  return (
    allowedGroups.length === 0 ||
    allowedGroups
      .map(folded)
      .some((group) =>
        memberships.some((dn) => (group.includes('=') ? dn : /^\w+=((?:\\.|[^,\\])*)/.exec(dn)?.[1]) === group),
      )
  );
}
