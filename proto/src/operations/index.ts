import type { Operation } from '../operation.ts';
import { accessOperations } from './access.ts';
import { create_client_key, list_client_keys, list_usage, revoke_client_key, update_client_key } from './admin.ts';
import { chat_approve, decide_approval, get_diff, list_approvals, list_audit, undo_changes } from './approvals.ts';
import {
  cancel_run,
  chat_delete,
  chat_export,
  chat_get,
  chat_list,
  chat_send,
  chat_update,
  get_attachment,
} from './chat.ts';
import { backendOperations } from './backends.ts';
import { configOperations } from './config.ts';
import { definitionOperations } from './definitions.ts';
import { enginesByName } from './engines-by-name.ts';
import { engine_logs, list_engines, remove_model, start_model, stop_model } from './engines.ts';
import { add_allowed_dir, browse_folders, list_allowed_dirs, remove_allowed_dir } from './folders.ts';
import {
  control_download,
  delete_local_model,
  download_local_model,
  fit_model,
  list_downloads,
  list_hub_models,
  list_local_models,
  recommend_local_models,
  set_hf_token,
} from './models.ts';
import {
  dispatch,
  follow_up,
  get_run,
  get_run_log,
  get_step,
  list_runs,
  record_execution,
  retry_run,
  route_task,
  run_team,
  run_workflow,
  search_runs,
} from './runs.ts';
import {
  check_tools,
  health_check,
  list_agents,
  late_infer_status,
  list_hardware,
  llamacpp_status,
  ollama_status,
} from './status.ts';
import { upkeep } from './upkeep.ts';

export { type AccessState, loginsInWords } from './access.ts';
export type { ClientKey, Usage } from './admin.ts';
export type { Decision } from './approvals.ts';
export type { BackendDetails, ChangedBackend } from './backends.ts';
export { threadsPerPage } from './chat.ts';
export type { ConfigCheck, ConfigFile, ConfigFinding } from './config.ts';
export type { Definitions } from './definitions.ts';
export type { RunTerms } from './runs.ts';
export { importedReplySchema } from './upkeep.ts';
export type { Spawn } from './engines-by-name.ts';
export type { Asked, VllmStatus } from './model-fields.ts';
export { fitInWords, type ModelRow } from './models.ts';

export const operations = {
  chat_send,
  chat_get,
  chat_list,
  chat_update,
  chat_export,
  get_attachment,
  chat_delete,
  cancel_run,
  dispatch,
  follow_up,
  run_workflow,
  run_team,
  route_task,
  get_run,
  list_runs,
  get_step,
  get_run_log,
  retry_run,
  record_execution,
  search_runs,
  list_agents,
  health_check,
  check_tools,
  list_hardware,
  ollama_status,
  llamacpp_status,
  late_infer_status,
  list_local_models,
  recommend_local_models,
  list_hub_models,
  fit_model,
  download_local_model,
  list_downloads,
  control_download,
  delete_local_model,
  set_hf_token,
  list_engines,
  start_model,
  stop_model,
  remove_model,
  engine_logs,
  ...enginesByName,
  list_allowed_dirs,
  add_allowed_dir,
  remove_allowed_dir,
  browse_folders,
  list_approvals,
  get_diff,
  decide_approval,
  chat_approve,
  undo_changes,
  ...upkeep,
  list_audit,
  list_usage,
  create_client_key,
  list_client_keys,
  update_client_key,
  revoke_client_key,
  ...accessOperations,
  ...backendOperations,
  ...definitionOperations,
  ...configOperations,
} as const;
export type Operations = typeof operations;

export const operationsByName: ReadonlyMap<string, Operation> = new Map(
  Object.values(operations).map((operation) => [operation.name, operation]),
);
