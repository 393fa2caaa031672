import { expect, test } from '@jest/globals';
import { configSchema } from '@orchestrator/proto';
import { accessSettingsOf } from './access-settings.ts';

const working = {
  AGENT_ORCHESTRATOR_MCP_AUTH: 'local-token, LDAP,radius',
  AGENT_ORCHESTRATOR_LDAP_URL: 'ldaps://directory.test',
  AGENT_ORCHESTRATOR_LDAP_BIND_DN: 'uid={username},dc=test',
  AGENT_ORCHESTRATOR_RADIUS_HOST: 'radius.test',
  RADIUS_SECRET: 'secret',
};
const read = (more: object) => accessSettingsOf(configSchema.parse({}), { ...working, ...more }, import.meta.dirname);

test('with no list, a directory allows all its users', () => {
  expect(read({})).toMatchObject({ problems: [], ldap: { allowedGroups: [] }, radius: { allowedFilterIds: [] } });
});

test.each([
  ['ldap', 'AGENT_ORCHESTRATOR_LDAP_ALLOWED_GROUP', 'admins'],
  ['ldap', 'AGENT_ORCHESTRATOR_LDAP_ALLOWED_GROUPS', ''],
  ['ldap', 'LDAP_ALLOWED_GROUPS', 'admins'],
  ['ldap', 'AGENT_ORCHESTRATOR_LDAP_CA_FILE', 'missing.pem'],
  ['radius', 'AGENT_ORCHESTRATOR_RADIUS_ALLOWED_FILTER_IDS', ','],
  ['radius', 'RADIUS_ALLOWED_FILTER_IDS', 'admins'],
] as const)('%s lets nobody in with %s=%s', (method, name, value) => {
  const settings = read({ [name]: value });
  expect(settings[method]).toBeUndefined();
  expect(settings).toMatchObject({ loopbackGuests: false, problems: [expect.stringContaining(name)] });
});

test('a directory that is set up but not switched on is pointed out', () => {
  expect(read({ AGENT_ORCHESTRATOR_MCP_AUTH: 'radius' }).problems.join()).toContain('does not name ldap');
});
