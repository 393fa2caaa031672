import * as z from 'zod';
import { listenHostSchema } from '../listen-host.ts';
import type { Operation } from '../operation.ts';

const forOwner = { service: 'gateway', callers: ['owner'] } as const;
const guest = z.object({
  address: z
    .string()
    .trim()
    .pipe(z.union([z.ipv4(), z.ipv6()], 'must be one IP address')),
});

const accessSchema = z.object({
  listenHost: z.string().describe('"loopback", "auto" or an address.'),
  setBy: z.string().optional().describe('The variable that overrides the config.'),
  lanOrigin: z.string().optional().describe('Where other computers reach it now.'),
  mcpOnlyOrigin: z.string().optional().describe('The same for a process that serves MCP alone.'),
  autoAddress: z.string().optional().describe('What "auto" stands for now.'),
  addresses: z.array(z.string()).describe("This computer's private ones."),
  logins: z.array(z.enum(['ldap', 'radius'])),
  allowed: z
    .partialRecord(z.enum(['ldap', 'radius']), z.array(z.string()).optional())
    .describe('The groups or Filter-Ids that may log in. Empty allows every user.'),
  loopbackGuests: z.boolean().describe('Programs on this computer need no admission.'),
  guests: z.array(z.object({ address: z.string(), admittedAt: z.number() })),
  problems: z.array(z.string()),
});
export type AccessState = z.infer<typeof accessSchema>;

export const get_access = {
  name: 'get_access',
  ...forOwner,
  route: 'GET /api/access',
  description: 'Say where the orchestrator listens, who may log in, and which guests are admitted.',
  input: z.object({}),
  output: accessSchema,
} as const satisfies Operation;

export const set_listen_host = {
  name: 'set_listen_host',
  ...forOwner,
  route: 'POST /api/access/listen-host',
  description: 'Listen on one private address as well as on loopback, or on loopback alone. It applies at once.',
  input: z.object({ host: listenHostSchema }),
  output: accessSchema,
} as const satisfies Operation;

export const admit_guest = {
  name: 'admit_guest',
  ...forOwner,
  route: 'POST /api/access/guests',
  description: 'Let every program at an address use MCP without a key.',
  input: guest,
  output: accessSchema,
} as const satisfies Operation;

export const dismiss_guest = {
  name: 'dismiss_guest',
  ...forOwner,
  route: 'DELETE /api/access/guests',
  description: "Take back an address's admission.",
  input: guest,
  output: accessSchema,
} as const satisfies Operation;

export const rotate_token = {
  name: 'rotate_token',
  ...forOwner,
  destructive: true,
  route: 'POST /api/access/token',
  description: "Replace the owner's token, which signs out every browser and program that has the old one.",
  input: z.object({}),
  output: z.object({ token: z.string() }),
} as const satisfies Operation;

export const accessOperations = { get_access, set_listen_host, admit_guest, dismiss_guest, rotate_token };

export function loginsInWords({ logins, allowed }: AccessState): string {
  return logins
    .map((method) => `${method.toUpperCase()} (${allowed[method]?.join('; ') || 'every user'})`)
    .join(' or ');
}
