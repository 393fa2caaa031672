import * as z from 'zod';

export const callerSchema = z.discriminatedUnion('role', [
  z.object({ role: z.literal('owner') }),
  z.object({ role: z.literal('guest'), address: z.string() }),
]);
export type Caller = z.infer<typeof callerSchema>;
export type Role = Caller['role'];

export const owner: Caller = { role: 'owner' };

/** The name under which a caller's records are kept. */
export function callerKey(caller: Caller): string {
  return caller.role === 'owner' ? 'owner' : `guest:${caller.address}`;
}

export function maySee(caller: Caller, createdBy: string): boolean {
  return caller.role === 'owner' || callerKey(caller) === createdBy;
}
