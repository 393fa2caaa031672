import * as z from 'zod';

export const callerSchema = z.discriminatedUnion('role', [
  z.object({ role: z.literal('owner') }),
  z.object({ role: z.literal('client'), keyId: z.string(), asksItself: z.boolean().optional() }),
  z.object({ role: z.literal('guest'), address: z.string() }),
]);
export type Caller = z.infer<typeof callerSchema>;
export type Role = Caller['role'];

export const owner: Caller = { role: 'owner' };
export const anyone = ['owner', 'client', 'guest'] as const;

/** The name under which a caller's records are kept. */
export function callerKey(caller: Caller): string {
  if (caller.role === 'owner') return 'owner';
  return caller.role === 'client' ? `client:${caller.keyId}` : `guest:${caller.address}`;
}

/** A client comes without its right to decide for itself, which is not in its name. */
export function callerFrom(key: string): Caller {
  const [role, rest = ''] = key.split(/:(.*)/s);
  return role === 'owner' ? owner : role === 'client' ? { role, keyId: rest } : { role: 'guest', address: rest };
}

/** Whether what they ask for needs nobody else's consent. */
export function actsDirectly(caller: Caller): boolean {
  return caller.role === 'owner' || (caller.role === 'client' && caller.asksItself === true);
}

export function isWholeId(id: string | undefined): boolean {
  return z.uuid().safeParse(id).success;
}

export function maySee(caller: Caller, createdBy: string): boolean {
  return caller.role === 'owner' || callerKey(caller) === createdBy;
}
