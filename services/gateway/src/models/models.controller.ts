import { Controller } from '@nestjs/common';
import { Bus, Handles, ServiceContext } from '@orchestrator/common';
import {
  type Action,
  type Caller,
  engines,
  type Input,
  type Instance,
  ollamaServerId,
  OrchestratorError,
  type Output,
  owner,
  procedures,
  store,
} from '@orchestrator/proto';
import { ApprovalStore } from '../approvals/approval.store.ts';
import { withBackend } from '../settings/edit-config.ts';
import { Settings } from '../settings/settings.ts';
import { formatFor, preferredEngine } from './choose-engine.ts';
import { ModelListings } from './model-listings.ts';
import { ModelRequests } from './model-requests.ts';
import { isUp } from './model-rows.ts';
import { namedAmong, spelledOut } from './name-in-words.ts';
import { StartPlanner } from './start-planner.ts';

type ChatRequest = Input<typeof engines.request>;

/** What the other services ask of the gateway about local models. */
@Controller()
export class ModelsController {
  constructor(
    readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly approvals: ApprovalStore,
    private readonly listings: ModelListings,
    private readonly planner: StartPlanner,
    private readonly requests: ModelRequests,
    private readonly settings: Settings,
  ) {}

  @Handles(procedures.modelOverview)
  overview(): Promise<Output<typeof procedures.modelOverview>> {
    return this.listings.local({});
  }

  @Handles(engines.register)
  async register({ approvalId, port, contextTokens }: Input<typeof engines.register>): Promise<true> {
    const { action, status } = await this.approvals.get(approvalId, owner);
    if (action.kind !== 'start' || status !== 'approved')
      throw new OrchestratorError('forbidden', 'No such start was approved.', 'Have the owner approve it.');
    this.settings.saveConfig((text) => withBackend(text, { ...action.serving, port, contextTokens }));
    return true;
  }

  @Handles(engines.request)
  async request(request: ChatRequest, caller: Caller): Promise<string> {
    const { id, threadId, runId } = request;
    return (await this.approvals.add({ id, threadId, runId, caller, action: await this.actionFor(request, caller) }))
      .summary;
  }

  private async actionFor({ verb, engine, words: said }: ChatRequest, caller: Caller): Promise<Action> {
    const [aboutContext = '', tokens, thousands] = /\b(\d{1,8})(k)? (?:tokens? )?(?:of )?context/i.exec(said) ?? [];
    const words = said.replace(aboutContext, '');
    const [instances, { stored, catalog }, support] = await Promise.all([
      this.bus.call(engines.instances, {}),
      this.bus.call(store.list, {}),
      this.bus.call(engines.support, {}),
    ]);
    const ours = instances.filter((instance) => (engine ?? instance.engine) === instance.engine);
    const added = ours.map(({ backend }) => backend).filter((backend) => backend !== ollamaServerId);
    const [storedIds = [], catalogIds = []] = [stored, catalog].map((models) => models.map(({ model }) => model.id));
    const named = (...lists: string[][]): string | undefined =>
      spelledOut(words) ??
      lists
        .values()
        .map((ids) => namedAmong(words, ids))
        .find(Boolean);
    if (verb === 'stop') {
      const one = namedAmong(words, added);
      const action = await this.requests.planStop(
        (instance: Instance) =>
          ours.some(({ backend }) => backend === instance.backend) &&
          isUp(instance) &&
          (one ?? instance.backend) === instance.backend,
      );
      if (action.backends.length > 0) return action;
      throw new OrchestratorError(
        'not_found',
        'The orchestrator is not running such a model.',
        'It never stops a server that you started yourself.',
      );
    }
    if (verb === 'delete') return this.requests.planDelete(required(named(storedIds)));
    if (verb === 'download') {
      const model_id = required(named(catalogIds));
      const format = catalogIds.includes(model_id) ? formatFor(engine ?? preferredEngine(support)) : undefined;
      const { action } = await this.requests.planDownload({ model_id, format }, caller);
      if (action) return action;
      throw new OrchestratorError('conflict', `${model_id} is in the store already.`, 'Ask for it to be started.');
    }
    const kept = support
      .filter((one) => (engine ?? one.engine) === one.engine)
      .flatMap(({ models }) => models.map(({ id }) => id));
    const model_id =
      named(added, storedIds, kept, catalogIds) ??
      (engine === 'ollama' ? ollamaServerId : added.length === 1 ? added[0] : undefined);
    const own = model_id === ollamaServerId ? support.find((one) => one.engine === engine && one.origin) : undefined;
    if (own) throw new OrchestratorError('conflict', own.note, 'Name a model to load.');
    return this.planner.plan(
      {
        model_id: required(model_id),
        engine,
        context_tokens: tokens ? Math.max(256, Number(tokens) * (thousands ? 1024 : 1)) : undefined,
      },
      caller,
    );
  }
}

function required(model: string | undefined): string {
  if (model) return model;
  throw new OrchestratorError(
    'not_found',
    'No known model is named.',
    'Name it as the Local models page does, or as org/name.',
  );
}
