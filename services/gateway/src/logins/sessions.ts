import { hash, randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database } from '@orchestrator/common/database';
import type { Caller } from '@orchestrator/proto';
import { audit } from '../approvals/audit-log.ts';
import type { PrismaClient } from '../generated/client.ts';
import { Settings } from '../settings/settings.ts';

const prefix = 'aol_';
const lifeMs = 60 * 60_000;

/** The tokens that a login gives. Only their digests are kept. */
@Injectable()
export class Sessions {
  constructor(
    private readonly database: Database<PrismaClient>,
    private readonly settings: Settings,
  ) {}

  async open(subject: string, address: string): Promise<{ token: string; expiresAt: number }> {
    const token = prefix + randomBytes(24).toString('hex');
    const expiresAt = new Date(Date.now() + lifeMs);
    await this.database.write(async (db) => {
      await db.session.deleteMany({ where: { expiresAt: { lt: new Date() } } });
      await db.session.create({ data: { digest: hash('sha256', token), subject, expiresAt } });
      await audit(db, { role: 'client', keyId: subject }, 'key', `Logged in from ${address}`);
    });
    return { token, expiresAt: expiresAt.getTime() };
  }

  /** A token ends with its directory, if that is switched off. */
  async recognise(token: string): Promise<Caller | undefined> {
    if (!token.startsWith(prefix)) return undefined;
    const session = await this.database.read((db) =>
      db.session.findFirst({ where: { digest: hash('sha256', token), expiresAt: { gt: new Date() } } }),
    );
    const { ldap, radius } = this.settings.access;
    return session && (session.subject.startsWith('ldap:') ? ldap : radius)
      ? { role: 'client', keyId: session.subject }
      : undefined;
  }
}
