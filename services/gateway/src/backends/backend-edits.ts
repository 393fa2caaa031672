import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import {
  type BackendDetails,
  type BackendSettings,
  type ChangedBackend,
  hasAddress,
  type Input,
  isLoopback,
  type Operations,
  OrchestratorError,
} from '@orchestrator/proto';
import { Logos } from '../late/logos.ts';
import { withEntry, withoutEntries } from '../settings/edit-config.ts';
import { keyMoves } from '../settings/key-moves.ts';
import { Settings } from '../settings/settings.ts';
import { BackendKeys } from './backend-keys.ts';
import { BackendListing, backendNamed } from './backend-listing.ts';
import { refuseForeignKey } from './foreign-key.ts';
import { noteOnDiscovered, withDiscovered } from './keep-discovered.ts';
import { keyNameFor, originOf } from './key-names.ts';

type Change = Input<Operations['update_backend']>;

/** What the owner does to a backend that is there. */
@Injectable()
export class BackendEdits {
  constructor(
    private readonly bus: Bus,
    private readonly keys: BackendKeys,
    private readonly listing: BackendListing,
    private readonly logos: Logos,
    private readonly settings: Settings,
  ) {}

  async update(change: Change): Promise<ChangedBackend> {
    const listed = await this.listing.all();
    const backend = backendNamed(listed, change.id);
    refuseMisfits(backend, change);
    const { id, type, discovered } = backend;
    const { key, model, nickname, local, base_url: baseUrl } = change;
    const { backends } = this.settings.shares.router;
    const before = backendNamed(backends, id);
    const moved = baseUrl !== undefined && originOf({ baseUrl }) !== originOf(before);
    const after = moved ? this.settings.settingsOfNew(id, { type, baseUrl, model: 'unknown' }) : before;
    refuseForeignKey(key, after);
    const keyName = key ? keyNameFor(after, backends, this.settings) : undefined;
    const fields = {
      ...(model && { model }),
      ...(nickname !== undefined && { nickname: nickname || undefined }),
      ...(baseUrl && { baseUrl }),
      // The trust was in the old host.
      ...(moved && !isLoopback(baseUrl) && { trusted: undefined, ...(before.local && { local: undefined }) }),
      ...(local !== undefined && { local }),
      ...(hasAddress(type) && keyFields(backend, change, keyName, moved)),
    };
    this.settings.saveConfig((text) => {
      const start = discovered ? withDiscovered(text, listed) : text;
      let edited = withEntry(start, 'backends', id, fields);
      const entry: Record<string, unknown> = { ...this.settings.parse(edited).config?.backends[id] };
      // What it inherits from an anchor cannot be taken out, only overruled.
      const inherited = Object.entries(fields).filter(([name, value]) => value === undefined && entry[name] === true);
      if (inherited.length > 0)
        edited = withEntry(edited, 'backends', id, Object.fromEntries(inherited.map(([name]) => [name, false])));
      this.refuseSpill(start, edited, id);
      this.refuseKeyMoves(edited, change.send_key ? id : undefined, after);
      return edited;
    });
    if (keyName && key) this.keys.save(keyName, key);
    else if (key === '' && backend.key?.name) this.keys.withdraw(backend.key.name, id);
    this.keys.forgetUnused(before);
    return { ...(await this.listing.one(id, true)), note: discovered ? noteOnDiscovered(listed, id) : undefined };
  }

  async remove(name: string): Promise<{ id: string }> {
    const backend = backendNamed(this.settings.shares.router.backends, name);
    const { id } = backend;
    if (backend.discovered)
      throw new OrchestratorError(
        'conflict',
        `${id} is found by discovery, and is not in the config.`,
        'Stop its server, or set AGENT_ORCHESTRATOR_DISCOVERY=off.',
      );
    if (backend.onDemand) throw runByUs(id);
    this.settings.saveConfig((text) => withoutEntries(text, 'backends', [id]));
    this.keys.forgetUnused(backend);
    await this.logos.remove(id);
    return { id };
  }

  async setLogo(name: string, image: string): Promise<BackendDetails> {
    const { id } = await this.listing.one(name);
    await (image ? this.logos.save(id, Buffer.from(image, 'base64')) : this.logos.remove(id));
    this.bus.publish('events', { type: 'catalog.changed' });
    return this.listing.one(id);
  }

  private refuseSpill(text: string, edited: string, id: string): void {
    const [before, after] = [text, edited].map((one) => this.settings.parse(one).config?.backends);
    const heir =
      before &&
      after &&
      Object.keys(before).find((other) => other !== id && !isDeepStrictEqual(before[other], after[other]));
    if (heir)
      throw new OrchestratorError(
        'conflict',
        `That would also change ${heir}, which takes settings from ${id} through an anchor.`,
        'Make this change in the config itself.',
      );
  }

  private refuseKeyMoves(edited: string, allowed: string | undefined, { type }: BackendSettings): void {
    if (!hasAddress(type)) return;
    const after = this.settings.parse(edited).config;
    const moves = after ? keyMoves(this.settings.config, after, this.settings.variables()) : [];
    const move = moves.find(({ id }) => id !== allowed);
    if (move)
      throw new OrchestratorError(
        'conflict',
        `That would send ${move.key} to ${move.origin}, through ${move.id}.`,
        'Give a key for the new host, or say whether to send this one (`send_key`, or `--send-key` on the command line). If the setting comes from an anchor, change it in the config.',
      );
  }
}

/** A key that stays behind is no longer named. Left undecided it is, so that the move is refused. */
function keyFields(
  backend: BackendDetails,
  { key, send_key }: Change,
  name: string | undefined,
  moved: boolean,
): object {
  if (name) return { apiKey: undefined, apiKeyEnv: name };
  if (key === '' || (moved && send_key === false)) return { apiKey: undefined, apiKeyEnv: undefined };
  return moved && send_key && backend.key?.name ? { apiKeyEnv: backend.key.name } : {};
}

function refuseMisfits({ id, type, onDemand, key: held }: BackendDetails, change: Change): void {
  if (onDemand && (change.base_url ?? change.model) !== undefined) throw runByUs(id);
  const misfit =
    (change.base_url !== undefined && !hasAddress(type) && 'baseUrl') ||
    (change.key !== undefined && !hasAddress(type) && type !== 'cursor' && 'key') ||
    (change.model !== undefined && type === 'http' && 'model');
  if (misfit)
    throw new OrchestratorError('invalid_input', `${id} is of type ${type}, which has no ${misfit}.`, 'Leave it out.');
  if (change.key === '' && (held?.source === '.env' || held?.source === 'environment'))
    throw new OrchestratorError(
      'conflict',
      `The key of ${id} is not saved here: it comes from ${held.source === '.env' ? '.env' : 'the environment'}.`,
      `Take ${held.name ?? 'it'} out there.`,
    );
}

function runByUs(id: string): OrchestratorError {
  return new OrchestratorError(
    'conflict',
    `The orchestrator runs ${id} itself.`,
    'Change or remove it under Local models, or with `models`.',
  );
}
