import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Bus, ServiceContext } from '@orchestrator/common';
import { OrchestratorError } from '@orchestrator/proto';
import { Throttle } from '../access/throttle.ts';
import { Settings } from '../settings/settings.ts';

const mostFailures = 10;
const throttledSeconds = 300;

export interface Credentials {
  username: string;
  password: string;
}

type Verdict = { subject: string } | 'refused' | 'silent';

/** Asks LDAP and RADIUS who someone is. Nothing is remembered, so a directory that is down denies. */
@Injectable()
export class Directories {
  private readonly failures = new Throttle(mostFailures, throttledSeconds, 'Too many logins have failed.');
  /** A client that uses HTTP Basic may send many requests at once. */
  private readonly underWay = new Map<string, Promise<string>>();
  /** Why each last failed to answer, for the owner. */
  readonly outages = new Map<string, string>();

  constructor(
    private readonly context: ServiceContext,
    private readonly settings: Settings,
    bus: Bus,
  ) {
    bus.subscribe('settings.changed', () => this.outages.clear());
  }

  /** Resolves with `ldap:<name>` or `radius:<name>`. */
  verify(credentials: Credentials, address: string): Promise<string> {
    const key = hash('sha256', JSON.stringify([credentials, address]));
    const verdict =
      this.underWay.get(key) ?? this.throttled(credentials, address).finally(() => this.underWay.delete(key));
    this.underWay.set(key, verdict);
    return verdict;
  }

  /** A try counts until it has passed, so that many at once gain nothing. */
  private async throttled({ username: given, password }: Credentials, address: string): Promise<string> {
    const username = given.trim();
    const keys = [`address ${address}`, `user ${folded(username)}`] as const;
    await this.failures.spend(keys[0]);
    await this.failures.spend(keys[1]).catch(async (error: unknown) => {
      await this.failures.refund(keys[0]);
      throw error;
    });
    const isWellFormed = /^\P{C}{1,200}$/u.test(username) && /^[^\0]+$/.test(password);
    const verdicts: Verdict[] = isWellFormed ? await this.ask(username, password) : ['refused'];
    const passed = verdicts.find((verdict) => typeof verdict === 'object');
    // A try that no directory has judged tells a guesser nothing, and must not lock a user out.
    if (passed ?? !verdicts.includes('refused')) for (const key of keys) await this.failures.refund(key);
    if (passed) return passed.subject;
    if (verdicts.length === 0)
      throw new OrchestratorError(
        'unauthorized',
        'No directory is set up for logins.',
        'Ask the owner for a client key.',
      );
    if (verdicts.includes('silent'))
      throw new OrchestratorError(
        'unavailable',
        'The directory does not answer, so the login is denied.',
        'Try again later, or tell the owner.',
      );
    this.context.log.warn({ address }, 'login refused');
    throw new OrchestratorError(
      'unauthorized',
      'The name or the password is wrong, or that user is not allowed.',
      'Try again, or ask the owner.',
    );
  }

  /** Each directory in turn, until one says yes. */
  private async ask(username: string, password: string): Promise<Verdict[]> {
    const { ldap, radius } = this.settings.access;
    const verdicts: Verdict[] = [];
    if (ldap) {
      const { passesLdap } = await import('./ldap.ts');
      verdicts.push(await this.hear('LDAP', `ldap:${folded(username)}`, passesLdap(ldap, username, password)));
    }
    if (radius && typeof verdicts[0] !== 'object') {
      const { passesRadius } = await import('./radius.ts');
      // A RADIUS server may tell names apart by their case.
      verdicts.push(await this.hear('RADIUS', `radius:${username}`, passesRadius(radius, username, password)));
    }
    return verdicts;
  }

  private async hear(method: string, subject: string, trial: Promise<boolean>): Promise<Verdict> {
    try {
      const hasPassed = await trial;
      this.outages.delete(method);
      return hasPassed ? { subject } : 'refused';
    } catch (error) {
      this.outages.set(method, `${method} failed at the last login: ${(error as Error).message}`);
      this.context.log.error(this.outages.get(method));
      return 'silent';
    }
  }
}

/** As LDAP compares names. */
function folded(username: string): string {
  return username.normalize('NFKC').toLowerCase().replaceAll(/\s+/g, ' ');
}
