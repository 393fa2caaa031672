import { Injectable } from '@nestjs/common';
import { Database } from '@orchestrator/common/database';
import { type AuditEntry, type Caller, callerKey } from '@orchestrator/proto';
import type { PrismaClient } from '../generated/client.ts';

/** By the name that a client's key has now, since the key may be revoked before anyone reads the log. */
export async function nameOf(db: PrismaClient, caller: Caller): Promise<string> {
  if (caller.role === 'guest') return `guest at ${caller.address}`;
  const key = caller.role === 'client' ? await db.clientKey.findUnique({ where: { id: caller.keyId } }) : null;
  return key ? `client ${key.name}` : callerKey(caller).replace(/^client:(ldap|radius):/, '$1 user ');
}

/** Written in the transaction of what it records. With no caller, the orchestrator has acted. */
export async function audit(
  db: PrismaClient,
  caller: Caller | undefined,
  event: AuditEntry['event'],
  subject: string,
  approvalId?: string,
): Promise<void> {
  const actor = caller ? await nameOf(db, caller) : 'orchestrator';
  await db.auditEntry.create({
    data: { at: new Date(), actor, event, subject, approvalId: approvalId ?? null },
    select: { id: true },
  });
}

@Injectable()
export class AuditLog {
  constructor(private readonly database: Database<PrismaClient>) {}

  async list(limit: number, before: number | undefined): Promise<AuditEntry[]> {
    const rows = await this.database.read((db) =>
      db.auditEntry.findMany({ where: before ? { id: { lt: before } } : {}, orderBy: { id: 'desc' }, take: limit }),
    );
    return rows.map((row) => ({ ...row, at: row.at.getTime(), approvalId: row.approvalId ?? undefined }));
  }
}
