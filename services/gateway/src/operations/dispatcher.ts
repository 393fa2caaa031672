import { Injectable } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import {
  engines,
  type Input,
  type Operation,
  type Operations,
  operations,
  OrchestratorError,
  type Output,
  parseInput,
  procedures,
  store,
} from '@orchestrator/proto';
import { AccessRequests } from '../access/access-requests.ts';
import { ClientKeys } from '../access/client-keys.ts';
import { OwnerToken } from '../access/owner-token.ts';
import { Approvals } from '../approvals/approvals.ts';
import { AuditLog } from '../approvals/audit-log.ts';
import { FolderRequests } from '../approvals/folder-requests.ts';
import { BackendEdits } from '../backends/backend-edits.ts';
import { BackendListing } from '../backends/backend-listing.ts';
import { NewBackends } from '../backends/new-backends.ts';
import { GatewayOptions } from '../gateway-options.ts';
import { LanDoor } from '../http/lan-door.ts';
import { Logos } from '../late/logos.ts';
import { EnginesByName } from '../models/engines-by-name.ts';
import { ModelListings } from '../models/model-listings.ts';
import { ModelRequests } from '../models/model-requests.ts';
import { PlanWatch } from '../runs/plan-watch.ts';
import { Runs } from '../runs/runs.ts';
import { ConfigFileEdits } from '../settings/config-file.ts';
import { DefinitionEdits } from '../settings/definitions.ts';
import { Settings } from '../settings/settings.ts';
import { Updates } from '../updates/updates.ts';
import type { Call } from './call.ts';
import { Threads } from './threads.ts';

/** The gateway's own operations, and those of the router to which it adds. */
type OwnOperation = Extract<
  Operations[keyof Operations],
  { service: 'gateway' } | { name: 'chat_get' | 'chat_delete' | 'cancel_run' | 'get_run' | 'list_runs' }
>;
type OwnHandlers = { [O in OwnOperation as O['name']]: (input: Input<O>, call: Call) => Promise<Output<O>> };

/** Where every door leads: checks the caller and the input, then has the operation's service answer. */
@Injectable()
export class Dispatcher {
  private readonly own: OwnHandlers = {
    chat_send: (input, call) => this.threads.send(input, call),
    chat_get: (input, call) => this.threads.get(input, call),
    chat_export: (input, call) => this.threads.export(input, call),
    chat_delete: (input, call) => this.threads.delete(input, call),
    chat_approve: (input, call) => this.threads.approve(input, call),
    cancel_run: (input, call) => this.threads.cancel(input, call),
    dispatch: (input, call) => this.runs.start({ kind: 'dispatch', input }, call),
    follow_up: (input, call) => this.runs.start({ kind: 'follow_up', input }, call),
    run_workflow: (input, call) => this.runs.workflow(input, call),
    run_team: (input, call) => this.runs.team(input, call),
    route_task: (input, call) => this.runs.route(input, call),
    retry_run: (input, call) => this.runs.retry(input, call),
    record_execution: (input, call) => this.runs.record(input, call),
    get_run: (input, call) => this.runs.get(input, call),
    list_runs: (input, call) => this.runs.list(input, call),
    list_agents: (_input, call) => this.listAgents(call),
    add_allowed_dir: (input, { caller }) => this.folders.add(input, caller),
    remove_allowed_dir: (input, { caller }) => this.folders.remove(input, caller),
    list_approvals: (input, { caller }) => this.approvals.list(input, caller),
    get_diff: (input, { caller }) => this.approvals.diff(input, caller),
    decide_approval: (input, { caller }) => this.approvals.decide(input.approval_id, input, caller),
    undo_changes: (input, { caller }) => this.approvals.undo(input.approval_id, caller),
    list_local_models: (input) => this.listings.local(input),
    recommend_local_models: (input) => this.listings.recommended(input),
    list_hub_models: (input) => this.listings.hub(input),
    fit_model: (input) => this.listings.fit(input),
    list_engines: () => this.listings.engines(),
    list_downloads: (input, { caller }) => this.bus.call(store.downloads, input, { caller }),
    control_download: (input, { caller }) => this.bus.call(store.control, input, { caller }),
    download_local_model: (input, { caller }) => this.models.download(input, caller),
    delete_local_model: ({ model_id }, { caller }) => this.models.delete(model_id, caller),
    start_model: (input, call) => this.models.start(input, call),
    stop_model: ({ backend_id }, { caller }) => this.models.stop(backend_id, false, caller),
    remove_model: ({ backend_id }, { caller }) => this.models.stop(backend_id, true, caller),
    engine_logs: async ({ backend_id: backend }) => ({ log: await this.bus.call(engines.logs, { backend }) }),
    set_hf_token: ({ token }) => {
      this.settings.saveSecret(['HF_TOKEN', 'HUGGING_FACE_HUB_TOKEN'], token);
      return Promise.resolve({ hfTokenSet: Boolean(this.settings.shares['model-downloader'].hfToken) });
    },
    check_updates: ({ app }) => this.updates.check(app),
    download_update: (input, { caller }) => this.updates.download(input, caller),
    vllm_status: () => this.byName.vllmStatus(),
    start_vllm: (input, call) => this.byName.startVllm(input, call),
    stop_vllm: (input, { caller }) => this.byName.stopVllm(input, false, caller),
    remove_vllm: (input, { caller }) => this.byName.stopVllm({ ...input, all: false }, true, caller),
    start_ollama: (input, call) => this.byName.startOllama(input, call),
    stop_ollama: (_input, { caller }) => this.byName.stop('ollama', caller),
    start_llamacpp: ({ model_path: model_id }, call) => this.byName.start({ model_id, engine: 'llamacpp' }, call),
    stop_llamacpp: (_input, { caller }) => this.byName.stop('llamacpp', caller),
    start_late_infer: ({ model: model_id, use_all_gpus }, call) =>
      this.byName.start({ model_id, use_all_gpus, engine: 'lateinfer', replace: true }, call),
    stop_late_infer: (_input, { caller }) => this.byName.stop('lateinfer', caller),
    pull_late_infer: ({ model }, { caller }) => this.byName.compile(model, caller),
    delete_late_infer: ({ model }, { caller }) => this.byName.deleteCompiled(model, caller),
    list_audit: ({ limit, before }) => this.audit.list(limit, before),
    list_backends: () => this.backends.all(),
    add_backend: (input) => this.newBackends.add(input),
    update_backend: (input) => this.backendEdits.update(input),
    remove_backend: ({ id }) => this.backendEdits.remove(id),
    set_backend_logo: ({ id, image }) => this.backendEdits.setLogo(id, image),
    reload_env: () => {
      this.settings.reload();
      return this.backends.all(true);
    },
    list_definitions: () => Promise.resolve(this.definitions.list()),
    save_specialist: (input) => Promise.resolve(this.definitions.saveSpecialist(input)),
    remove_specialist: ({ id }) => Promise.resolve(this.definitions.remove('specialist', id)),
    save_workflow: (input) => Promise.resolve(this.definitions.saveWorkflow(input)),
    remove_workflow: ({ id }) => Promise.resolve(this.definitions.remove('workflow', id)),
    get_config: () => Promise.resolve(this.configFile.read()),
    check_config: ({ text }) => this.configFile.check(text),
    save_config: (input) => Promise.resolve(this.configFile.save(input)),
    get_access: () => this.access.state(),
    set_listen_host: ({ host }) => this.access.listenOn(host),
    admit_guest: ({ address }) => this.access.admit(address),
    dismiss_guest: ({ address }) => this.access.dismiss(address),
    rotate_token: async () => ({ token: await this.ownerToken.rotate() }),
    list_client_keys: () => this.keys.list(),
    update_client_key: ({ name, asks_itself }) => this.keys.update(name, asks_itself),
    revoke_client_key: ({ name }) => this.keys.revoke(name),
    create_client_key: async ({ name, asks_itself }) => {
      const made = await this.keys.create(name, asks_itself);
      const lanOrigin = this.lan.origin ?? this.lan.mcpOnlyOrigin;
      return {
        ...made,
        mcpUrl: `${this.options.mcpUrl}/${made.key}`,
        lanMcpUrl: lanOrigin && `${lanOrigin}/mcp/${made.key}`,
      };
    },
  };

  constructor(
    private readonly bus: Bus,
    private readonly threads: Threads,
    private readonly runs: Runs,
    private readonly planWatch: PlanWatch,
    private readonly approvals: Approvals,
    private readonly folders: FolderRequests,
    private readonly listings: ModelListings,
    private readonly models: ModelRequests,
    private readonly byName: EnginesByName,
    private readonly backends: BackendListing,
    private readonly newBackends: NewBackends,
    private readonly backendEdits: BackendEdits,
    private readonly definitions: DefinitionEdits,
    private readonly configFile: ConfigFileEdits,
    private readonly access: AccessRequests,
    private readonly ownerToken: OwnerToken,
    private readonly lan: LanDoor,
    private readonly updates: Updates,
    private readonly audit: AuditLog,
    private readonly keys: ClientKeys,
    private readonly settings: Settings,
    private readonly logos: Logos,
    private readonly options: GatewayOptions,
  ) {}

  async run(operation: Operation, args: unknown, call: Call): Promise<unknown> {
    if (!operation.callers.includes(call.caller.role)) {
      throw new OrchestratorError(
        'forbidden',
        `Only the owner may call ${operation.name}.`,
        'Ask the owner to do it in the GUI.',
      );
    }
    const input = parseInput(operation, args);
    if (!Object.hasOwn(this.own, operation.name)) return this.bus.call(operation, input, { caller: call.caller });
    return this.own[operation.name as OwnOperation['name']](input as never, call);
  }

  /** Only the router is essential: the parts of a service that is down are left out. */
  private async listAgents({ caller }: Call): Promise<Output<Operations['list_agents']>> {
    const [catalog, writePolicy, ollama, llamacpp] = await Promise.all([
      this.bus.call(procedures.catalog, {}, { caller }),
      this.bus.call(operations.list_allowed_dirs, {}, { caller }).catch(() => undefined),
      this.bus.call(operations.ollama_status, {}, { caller }).catch(() => undefined),
      this.bus.call(operations.llamacpp_status, {}, { caller }).catch(() => undefined),
    ]);
    const { status } = this.settings;
    const config =
      caller.role === 'owner' ? { ...status, warnings: [...status.warnings, ...this.planWatch.warnings] } : undefined;
    const logoOf = await this.logos.lookup();
    const backends = catalog.backends.map((backend) => ({ ...backend, ...logoOf(backend.id) }));
    return { ...catalog, backends, writePolicy, localRuntime: { ollama, llamacpp }, config };
  }
}
