import type { Operation } from '../operation.ts';
import { cancel_run, chat_delete, chat_get, chat_list, chat_send } from './chat.ts';
import {
  list_agents,
  list_allowed_dirs,
  list_hardware,
  list_local_models,
  llamacpp_status,
  ollama_status,
} from './status.ts';

export { threadsPerPage } from './chat.ts';

export const operations = {
  chat_send,
  chat_get,
  chat_list,
  chat_delete,
  cancel_run,
  list_agents,
  list_hardware,
  ollama_status,
  llamacpp_status,
  list_local_models,
  list_allowed_dirs,
} as const;
export type Operations = typeof operations;

export const operationsByName: ReadonlyMap<string, Operation> = new Map(
  Object.values(operations).map((operation) => [operation.name, operation]),
);
