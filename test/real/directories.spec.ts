import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { eventually } from '../support/eventually.ts';
import { LateClient } from '../support/late-client.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { scratchFolder } from '../support/stack.ts';
import { Visitor } from '../support/visitor.ts';
import { describeWith } from './support/describe-with.ts';
import { reader, startFreeRadius, startSlapd, suffix } from './support/directories.ts';

const secret = 'radius secret';
/** Longer than one block of RADIUS's hiding, and with a colon, which HTTP Basic splits at. */
const password = 'pässword: of several blocks in length';
const basic = (username: string, given = password) => `Basic ${Buffer.from(`${username}:${given}`).toString('base64')}`;

describeWith(['slapd', 'freeradius', 'openssl'], 'logins', () => {
  const world = useScriptedStack();
  let folder: string;
  let slapd: Awaited<ReturnType<typeof startSlapd>>;
  let radius: Awaited<ReturnType<typeof startFreeRadius>>;

  beforeAll(async () => {
    folder = scratchFolder('directories');
    const members = ['member', 'second', 'target', 'odd, (name)*'];
    const users = Object.fromEntries([...members, 'outsider'].map((name) => [name, password]));
    slapd = await startSlapd(folder, users, { netops: members, sales: ['outsider'] });
    const user = (name: string, ...items: string[]) =>
      `${name} Cleartext-Password := "${password}"\n\t${items.join(',\n\t')}\n\n`;
    const signed = 'Message-Authenticator = 0x00';
    radius = await startFreeRadius(
      folder,
      secret,
      user('operator', 'Filter-Id = "netops"', signed) +
        user('visitor', 'Filter-Id = "sales"', signed) +
        user('unsigned', 'Filter-Id = "netops"'),
    );
  });
  afterAll(async () => {
    await Promise.all([slapd.program.end(), radius.program.end()]);
    rmSync(folder, { recursive: true, force: true });
  });

  async function use(method: string, variables: Record<string, string | number>) {
    const lines = Object.entries({ MCP_AUTH: method, ...variables }).map(
      ([name, value]) => `${/SECRET|PASSWORD/.test(name) ? '' : 'AGENT_ORCHESTRATOR_'}${name}="${value}"\n`,
    );
    for (const [text, logins] of [
      ['', []],
      [lines.join(''), method.split(',')],
    ] as const) {
      writeFileSync(join(world.stack.home, '.env'), text);
      await eventually(async () => expect((await world.stack.call('get_access', {})).logins).toEqual(logins));
    }
  }
  const ldap = (more = {}) => ({
    LDAP_URL: slapd.url,
    LDAP_CA_FILE: slapd.certificate,
    LDAP_BIND_DN: `uid={username},${suffix}`,
    LDAP_ALLOWED_GROUPS: 'NetOps',
    ...more,
  });
  const pap = (more = {}) => ({
    RADIUS_HOST: '127.0.0.1',
    RADIUS_PORT: radius.port,
    RADIUS_SECRET: secret,
    RADIUS_ALLOWED_FILTER_IDS: 'admins, netops',
    ...more,
  });
  const visitor = () => new Visitor(world.stack.origin);
  const logIn = (username: string, given = password, from = visitor()) =>
    from.send('POST', '/mcp/login', { username, password: given });
  const statusOf = async (username: string, given?: string) => (await logIn(username, given)).status;
  const problems = async () => (await world.stack.call('get_access', {})).problems.join();

  describe.each([
    ['bound as the user', {}],
    [
      'searched by an account',
      {
        LDAP_BIND_DN: reader.dn,
        LDAP_BIND_PASSWORD: reader.password,
        LDAP_BASE_DN: suffix,
        LDAP_ALLOWED_GROUPS: `cn=other,${suffix}; CN=netops, ${suffix}`,
      },
    ],
  ])('LDAPS, %s', (_mode, variables) => {
    beforeAll(() => use('ldap', ldap(variables)));

    test.each([
      ['member', password, 200],
      [' MEMBER ', password, 200],
      ['odd, (name)*', password, 200],
      ['member', 'wrong', 401],
      ['member', '', 401],
      ['outsider', password, 401],
      ['nobody', password, 401],
      ['memb*', password, 401],
      ['x)(uid=member', password, 401],
      [`member,${suffix}`, password, 401],
    ])('%j with %j gets %i', async (username, given, status) => {
      expect(await statusOf(username, given)).toBe(status);
    });
  });

  test("a login's token and HTTP Basic are one client, with threads of its own and no more rights", async () => {
    await use('ldap', ldap());
    const { token, expiresAt } = JSON.parse((await logIn('member')).body) as { token: string; expiresAt: number };
    expect(expiresAt - Date.now()).toBeLessThanOrEqual(3600_000);
    const { id } = await (await world.stack.mcp(token)).call('chat_send', { message: 'Hello' });

    expect((await visitor().tool('chat_list', {}, basic('Member'))).body).toContain(id);
    expect(await visitor().tool('chat_list', {}, basic('second'))).toMatchObject({
      status: 200,
      body: expect.not.stringContaining(id),
    });
    expect((await visitor().tool('chat_list', {}, basic('member', 'wrong'))).status).toBe(401);
    expect((await visitor().send('GET', '/api/threads', undefined, { authorization: `Bearer ${token}` })).status).toBe(
      401,
    );

    await use('radius', pap());
    expect((await visitor().tool('chat_list', {}, `Bearer ${token}`)).status).toBe(401);
  });

  test('with a directory on, Late gets in only from an admitted address', async () => {
    await use('ldap', ldap());
    const late = new LateClient(`${world.stack.origin}/mcp`);
    await expect(late.ask('Hello')).rejects.toThrow('Log in, or use a client key');
    await world.stack.call('admit_guest', { address: '127.0.0.1' });
    expect(await late.ask('Hello')).toHaveLength(1);
  });

  test('ten failures stop an address, and ten from anywhere stop a user', async () => {
    const guesser = visitor();
    const guesses = await Promise.all(
      Array.from({ length: 14 }, async (_, n) => (await logIn(`user${n}`, 'guess', guesser)).status),
    );
    expect(guesses.filter((status) => status === 401)).toHaveLength(10);
    expect(await logIn('second', password, guesser)).toMatchObject({
      status: 429,
      headers: { 'retry-after': expect.any(String) },
    });
    for (let n = 0; n < 10; n++) await logIn('target', `guess ${n}`);
    const colleague = visitor();
    for (let n = 0; n < 10; n++) expect((await logIn('Target', password, colleague)).status).toBe(429);
    expect((await logIn('second', password, colleague)).status).toBe(200);
  });

  test('a certificate that is not trusted denies', async () => {
    await use('ldap', ldap({ LDAP_CA_FILE: '' }));
    expect(await statusOf('second')).toBe(503);
    expect(await problems()).toContain('not trusted');
  });

  test('a search account that is refused is named as the cause', async () => {
    await use('ldap', ldap({ LDAP_BIND_DN: reader.dn, LDAP_BIND_PASSWORD: 'wrong', LDAP_BASE_DN: suffix }));
    expect(await statusOf('second')).toBe(503);
    expect(await problems()).toContain('refused the account');
  });

  test('RADIUS passes the right password with an allowed Filter-Id, if the reply is signed', async () => {
    await use('radius', pap());
    expect(await statusOf('operator')).toBe(200);
    expect(await statusOf('operator', 'wrong')).toBe(401);
    expect(await statusOf('operator', '')).toBe(401);
    expect(await statusOf('visitor')).toBe(401);
    expect(await statusOf('unsigned')).toBe(503);
    expect(await problems()).toContain('no Message-Authenticator');
  });

  test('RADIUS with the wrong secret denies', async () => {
    await use('radius', pap({ RADIUS_SECRET: 'another' }));
    expect(await statusOf('operator')).toBe(503);
    expect(await problems()).toContain('secret is wrong');
  });

  test('a directory that is down denies its users, and does not count that against them', async () => {
    await use('ldap,radius', { ...ldap(), ...pap() });
    expect([await statusOf('second'), await statusOf('operator')]).toEqual([200, 200]);
    await slapd.program.end();
    expect([await statusOf('second'), await statusOf('operator')]).toEqual([503, 200]);
    await radius.program.end();
    for (let n = 0; n < 12; n++) expect(await statusOf('operator')).toBe(503);
  });
});
