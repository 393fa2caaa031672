import type { ScriptedModel } from './scripted-model.ts';
import type { StackOptions } from './stack.ts';

export function oneBackend(model: ScriptedModel): StackOptions {
  return { backends: { box: { type: 'llamacpp', baseUrl: model.baseUrl, model: 'scripted' } } };
}
