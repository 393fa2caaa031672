import { type Caller, type ChatMessage, type CompletionRequest, OrchestratorError, textOf } from '@orchestrator/proto';
import type { ChatRequest } from '../adapters/adapter.ts';
import { holdsDeviceOutput } from '../late/device-output.ts';
import { chainOf, findByName, groupOf, knownNames, modes, type Roster } from '../routing/names.ts';
import type { Request } from '../routing/request.ts';

export interface Asked extends Pick<ChatRequest, 'messages' | 'tools' | 'parameters'> {
  routing: Request;
  streamed: boolean;
}

/** Ours to decide. OpenRouter's `models` would pick models that the config does not name. */
const notParameters = new Set(['model', 'models', 'messages', 'tools', 'stream', 'stream_options']);

export function readRequest(request: CompletionRequest, roster: Roster, caller: Caller): Asked {
  const { messages } = request;
  const tools = request.tools?.length ? request.tools : undefined;
  const last = messages.at(-1);
  const plain = last?.role === 'user' && messages.every(isPlainText) && !request.response_format;
  return {
    messages,
    tools,
    parameters: Object.fromEntries(
      Object.entries(request).filter(([name, value]) => !notParameters.has(name) && value !== null),
    ),
    streamed: request.stream ?? false,
    routing: {
      ...pinOf(request.model, roster),
      words: last ? textOf(last) : '',
      caller,
      localOnly: messages.some((message) => holdsDeviceOutput(textOf(message))),
      spoken: [],
      modelsOnly: true,
      needs: tools ? 'tools' : plain ? undefined : 'one model',
    },
  };
}

function isPlainText({ content, tool_calls: calls }: ChatMessage): boolean {
  return !calls?.length && (!Array.isArray(content) || content.every(({ type }) => type === 'text'));
}

/** `backend/model` picks one of a backend's other models. */
function pinOf(name: string, roster: Roster): Pick<Request, 'pin' | 'model'> {
  if (
    modes.includes(name.toLowerCase()) ||
    chainOf(roster, name).length > 0 ||
    groupOf(roster.backends, name).length > 0
  )
    return { pin: name };
  const [pin = '', ...model] = name.split('/');
  if (findByName(roster.backends, pin)) return { pin, model: model.join('/') };
  throw new OrchestratorError(
    'not_found',
    `There is no model "${name.slice(0, 80)}".`,
    `Use one of: ${knownNames(roster).join(', ')}.`,
  );
}
