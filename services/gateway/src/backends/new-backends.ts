import { Injectable } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import {
  type BackendDetails,
  backendPresets,
  type BackendSettings,
  type ChangedBackend,
  foldName,
  hasAddress,
  type Input,
  isLoopback,
  type Operations,
  OrchestratorError,
  type Preset,
  procedures,
  toProblem,
} from '@orchestrator/proto';
import { withEntry } from '../settings/edit-config.ts';
import { Settings } from '../settings/settings.ts';
import { BackendEdits } from './backend-edits.ts';
import { BackendKeys } from './backend-keys.ts';
import { BackendListing } from './backend-listing.ts';
import { refuseForeignKey } from './foreign-key.ts';
import { noteOnDiscovered, withDiscovered } from './keep-discovered.ts';
import { keyNameFor } from './key-names.ts';
import { pickModel } from './pick-model.ts';

type Wish = Input<Operations['add_backend']>;

/** Pins that a backend of the same name would hide. */
const reservedIds = ['auto', 'single', 'debate', 'local', 'cloud'];

/** Adds a backend from a preset. Nothing is saved until its server has been asked. */
@Injectable()
export class NewBackends {
  constructor(
    private readonly bus: Bus,
    private readonly edits: BackendEdits,
    private readonly keys: BackendKeys,
    private readonly listing: BackendListing,
    private readonly settings: Settings,
  ) {}

  async add(wish: Wish): Promise<ChangedBackend> {
    const preset = backendPresets[wish.preset];
    const key = wish.key || undefined;
    refuseMisfits(wish, preset);
    const baseUrl = wish.base_url ?? preset.baseUrl;
    const local = wish.local ?? (isLoopback(baseUrl ?? '') ? preset.local : undefined);
    const entry = { type: preset.type, baseUrl, local };
    // The schema wants a model, and the server's list is yet to be read.
    const draft = this.settings.settingsOfNew(wish.id ?? wish.preset, { ...entry, model: 'unknown' });
    refuseForeignKey(key, draft);
    const offered = await this.offeredBy({ ...draft, apiKey: key ?? draft.apiKey }, preset, Boolean(wish.model));
    const model = wish.model || pickModel(offered, preset.prefers);
    if (!model && hasAddress(preset.type))
      throw new OrchestratorError(
        'conflict',
        `${draft.shownUrl} lists no chat model.`,
        'Load one there, or name the model yourself.',
      );

    const listed = await this.listing.all();
    const twin = wish.id ? undefined : listed.find((backend) => isUnfinishedTwin(backend, draft, wish));
    if (twin) {
      const stays = !wish.model && offered.includes(twin.model ?? '');
      return this.edits.update({ id: twin.id, key, model: stays ? undefined : model });
    }

    const id = this.freeId(wish, listed);
    const name = key && keyNameFor({ ...draft, id }, this.settings.shares.router.backends, this.settings);
    const apiKeyEnv = hasAddress(preset.type) ? name : undefined;
    this.settings.saveConfig((text) =>
      withEntry(withDiscovered(text, listed), 'backends', id, { ...entry, model, apiKeyEnv }),
    );
    if (name) this.keys.save(name, key);
    return { ...(await this.listing.one(id, true)), note: noteOnDiscovered(listed, id) };
  }

  /** With a model named, a server that is down may be added, and is then not ready. A refused key never is. */
  private async offeredBy(draft: BackendSettings, { label, keyPage }: Preset, hasModel: boolean): Promise<string[]> {
    if (draft.needsKey && !draft.apiKey)
      throw new OrchestratorError(
        'invalid_input',
        `${label} needs a key.`,
        keyPage ? `You can get one at ${keyPage}.` : 'Give it too.',
      );
    if (!hasAddress(draft.type)) return [];
    try {
      return await this.bus.call(procedures.offeredModels, draft);
    } catch (error) {
      if (hasModel && toProblem(error).code === 'backend_failed') return [];
      throw error;
    }
  }

  private freeId({ id, preset }: Wish, listed: BackendDetails[]): string {
    const configured = Object.keys(this.settings.config?.backends ?? {});
    const taken = [...reservedIds, ...configured, ...listed.map((backend) => backend.id)].map(foldName);
    if (id && taken.includes(foldName(id)))
      throw new OrchestratorError('conflict', `The name "${id}" is taken.`, 'Choose another.');
    let free = id ?? preset;
    for (let count = 2; taken.includes(foldName(free)); count++) free = `${preset}-${String(count)}`;
    return free;
  }
}

function refuseMisfits({ preset: name, base_url, key, local }: Wish, { type, label, group }: Preset): void {
  if (local && (group === 'cloud' || !hasAddress(type)))
    throw new OrchestratorError('invalid_input', `${label} is not local.`, 'Leave `local` out.');
  if (name === 'custom' && !base_url)
    throw new OrchestratorError(
      'invalid_input',
      'A custom backend needs an address.',
      'Give one, such as http://127.0.0.1:4000/v1.',
    );
  if (base_url && !hasAddress(type))
    throw new OrchestratorError('invalid_input', `${label} has no address.`, 'Leave it out.');
  if (key && type === 'claude-cli')
    throw new OrchestratorError('invalid_input', `${label} takes no key.`, 'Leave it out, and sign in with `claude`.');
}

/** The same server is there already, and a second entry would add nothing or leave the first one broken. */
function isUnfinishedTwin(backend: BackendDetails, draft: BackendSettings, { key, model }: Wish): boolean {
  const isSame = backend.type === draft.type && (backend.baseUrl ?? '') === draft.shownUrl && !backend.onDemand;
  return isSame && (backend.discovered || (!model && (!backend.ready || !key)));
}
