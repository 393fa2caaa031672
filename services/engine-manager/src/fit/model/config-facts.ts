import { Facts, isRecord } from './facts.ts';

const gemma = { tie_word_embeddings: true, head_dim: 256 };

/** Transformers leaves out of config.json whatever equals the default of the model's class. */
const classDefaults = new Map<string, Record<string, unknown>>([
  ['cohere2', { sliding_window_pattern: 4 }],
  ['gemma', gemma],
  ['gemma2', { ...gemma, sliding_window: 4096, sliding_window_pattern: 2 }],
  [
    'gemma3_text',
    {
      ...gemma,
      vocab_size: 262_208,
      num_attention_heads: 8,
      num_key_value_heads: 4,
      max_position_embeddings: 131_072,
      sliding_window: 4096,
      sliding_window_pattern: 6,
    },
  ],
  ['gemma3n_text', gemma],
  ['gemma4_text', gemma],
  ['gpt_oss', { sliding_window_pattern: 2 }],
  ['llama4_text', { sliding_window_pattern: 4 }],
  ['qwen3_next', { full_attention_interval: 4 }],
]);

export interface ConfigFacts {
  /** Of the language model, wherever the file nests it. */
  text: Facts;
  vision?: Facts;
}

export function configFacts(config: Record<string, unknown>): ConfigFacts {
  const outer = isRecord(config.thinker_config) ? config.thinker_config : config;
  const nested = [outer.text_config, outer.llm_config, outer.language_config].find(isRecord);
  const values = { ...config, ...outer, ...nested };
  const defaults = typeof values.model_type === 'string' ? classDefaults.get(values.model_type) : undefined;
  return {
    // A file omits tying when it is on, but a nested part omits it when it is as usual for its class, which is off.
    text: new Facts('config.json', { tie_word_embeddings: !nested, ...defaults, ...values }),
    vision: isRecord(outer.vision_config) ? new Facts('vision_config', outer.vision_config) : undefined,
  };
}

export const modelTypeOf = (facts: Facts): string => facts.text('model_type') ?? '';
export const widthOf = (facts: Facts): number => facts.required('hidden_size', 'n_embd', 'd_model', 'n_embed');
export const vocabularyOf = (facts: Facts): number => facts.required('vocab_size', 'padded_vocab_size');
export const layerCountOf = (facts: Facts): number =>
  facts.list('layers_block_type')?.length ?? facts.layerCount('num_hidden_layers', 'n_layer', 'n_layers', 'num_layers');

/** One part of a layer that architecture search has given sizes of its own. */
export function searchedPart(facts: Facts, layer: number, part: 'attention' | 'ffn'): Facts | undefined {
  const block = facts.list('block_configs')?.[layer];
  return isRecord(block) && isRecord(block[part]) ? new Facts('block_configs', block[part]) : undefined;
}

export const isRemoved = (part: Facts | undefined): boolean =>
  part?.get('no_op') === true || part?.get('replace_with_linear') === true;
