import type { BackendSettings, BackendStatus } from '@orchestrator/proto';
import type { ServedModel } from '../adapters/adapter.ts';

const notForChat = /embed|rerank|whisper|\btts\b|transcribe|dall-e|imagen|\bveo\b|\bsora\b|moderation|realtime/i;

/** A backend's status, given the models that its server lists. `served` is undefined if there is no list. */
export function describeBackend(settings: BackendSettings, served: ServedModel[] | undefined): BackendStatus {
  const { id, type, discovered, secretNames, needsKey, shownUrl, nickname } = settings;
  const offered = chatModels(served ?? []);
  const model = settings.model || offered[0]?.id;
  const listed = findModel(served ?? [], model ?? '');
  const servesOne = (type === 'llamacpp' || type === 'lateinfer') && served?.length === 1;
  const others = servesOne ? [] : offered.filter((other) => other !== listed);
  // llama-server ignores the model's name, and `openai` servers may accept names that they do not list.
  const missing = !model || (served !== undefined && !listed && (type === 'ollama' || type === 'vllm'));
  const local = settings.local && (!listed || runsHere(settings, listed));
  return {
    id,
    type,
    ready: !missing,
    running: served && true,
    reason: missing ? missingModel(settings) : undefined,
    local,
    trusted: local || (settings.trusted ?? false),
    discovered,
    capabilities: offersTools(settings) ? ['text', 'tools'] : ['text'],
    writesLocalFiles: false,
    secretNames,
    needsKey,
    baseUrl: shownUrl || undefined,
    model,
    modelChoices: [...(model ? [model] : []), ...others.map((other) => other.id)],
    nickname,
    hasLogo: false,
  };
}

export function chatModels(served: ServedModel[]): ServedModel[] {
  return served.filter((model) => !model.remote && !notForChat.test(model.id));
}

export function offersTools({ type, tools = true }: BackendSettings): boolean {
  return tools && !['http', 'claude-cli', 'cursor'].includes(type);
}

export function findModel(served: ServedModel[], model: string): ServedModel | undefined {
  return served.find(({ id }) => id === model || id === `${model}:latest`);
}

/** Any program may sit on a well-known port. llama-server and vLLM put their own names in `owned_by`. */
export function runsHere({ type, discovered }: BackendSettings, model: ServedModel): boolean {
  return !model.remote && (!discovered || type === 'ollama' || model.owner === type);
}

/** Behind any other backend may be a paid cloud, whose dearer models are the owner's to pick. */
export function modelsOpenToAll({ local, discovered, modelChoices }: BackendStatus): string[] {
  return local || discovered ? modelChoices : modelChoices.slice(0, 1);
}

function missingModel({ id, type, model }: BackendSettings): string {
  const what = model ? `does not have the model ${model}` : 'has no chat model';
  const remedy = type === 'ollama' ? `Run \`ollama pull ${model || 'llama3.2'}\`.` : 'Load it in that server.';
  return `${id} is running, but ${what}. ${remedy}`;
}
