import { indices, largest } from '../arithmetic.ts';
import { Facts } from './facts.ts';
import { windowOf } from './gguf-windows.ts';
import { type Cache, type Layer, type Shape, stateSpaceValues, type Tensor } from './shape.ts';

/** llama.cpp's own values for headers that leave them out. */
const deltaNetInterval = 4;
const gemma3nCachingLayers = 20;

export function ggufShape(keys: Record<string, unknown>, tensors: Tensor[]): Shape {
  const header = new Facts('GGUF header', keys);
  const architecture = header.text('general.architecture');
  if (!architecture) throw header.unusable('general.architecture');
  const facts = new Facts('GGUF header', keys, `${architecture}.`);
  const blocks = indices(facts.layerCount('block_count'));
  const width = facts.required('embedding_length');
  const vocabulary = tensors.find(({ name }) => name === 'token_embd.weight')?.shape[1];
  if (!vocabulary) throw header.unusable('token_embd.weight');

  const perBlock = (key: string): number[] => blocks.map((block) => facts.optionalAt(block, key) ?? 0);
  const feedForward = perBlock('feed_forward_length');
  const expertWidth = facts.optional('expert_feed_forward_length') ?? largest(feedForward);
  const remembering = rememberingLayers(architecture, facts, blocks.length);
  return {
    layers: blocks.map((block) => (block < remembering ? layerOf(architecture, facts, block) : {})),
    trainedContext: facts.required('context_length'),
    width,
    vocabulary,
    innerWidth: largest([
      ...feedForward,
      (facts.optional('expert_used_count') ?? 0) * Math.max(expertWidth, width),
      2 * (facts.optional('ssm.inner_size') ?? 0),
    ]),
    layerInputWidth: blocks.length * (facts.optional('embedding_length_per_layer_input') ?? 0),
    dealtCounts: [...perBlock('attention.head_count'), ...feedForward],
    llamaCppIgnoresWindow: false,
  };
}

/** The last layers may reuse earlier caches, or only serve to draft tokens. */
function rememberingLayers(architecture: string, facts: Facts, blocks: number): number {
  if (architecture === 'gemma3n') return gemma3nCachingLayers;
  return blocks - (facts.optional('attention.shared_kv_layers') ?? 0) - (facts.optional('nextn_predict_layers') ?? 0);
}

function layerOf(architecture: string, facts: Facts, block: number): Layer {
  const stateValues = stateOf(facts);
  const cache = attends(architecture, facts, block) ? cacheOf(architecture, facts, block) : undefined;
  if (architecture === 'falcon-h1') return { cache, stateValues };
  if (cache) return { cache };
  const onlyFeedsForward = architecture.startsWith('nemotron_h') && facts.optionalAt(block, 'feed_forward_length');
  return onlyFeedsForward ? {} : { stateValues };
}

function attends(architecture: string, facts: Facts, block: number): boolean {
  if (facts.has('wkv.head_size')) return false;
  const kvHeads = facts.optionalAt(block, 'attention.head_count_kv', 'attention.head_count');
  if (kvHeads === undefined && !stateOf(facts)) throw facts.unusable('attention.head_count');
  const interval =
    facts.optional('full_attention_interval') ?? (/^qwen3(next|5)/.test(architecture) ? deltaNetInterval : 0);
  return Boolean(kvHeads) && (!interval || (block + 1) % interval === 0);
}

function cacheOf(architecture: string, facts: Facts, block: number): Cache {
  const window = windowOf(architecture, facts, block);
  const size = (key: string): number =>
    facts.optional(...(window ? [`${key}_swa`, key] : [key])) ??
    facts.required('embedding_length') / facts.requiredAt(block, 'attention.head_count');
  // Latent attention reads its values out of the cached key. Files from before it was supported cache both in full.
  const besideKey = facts.has('attention.key_length_mla')
    ? (facts.optional('attention.indexer.key_length') ?? 0)
    : size('attention.value_length');
  return {
    heads: facts.requiredAt(block, 'attention.head_count_kv', 'attention.head_count'),
    valuesPerHead: size('attention.key_length') + besideKey,
    window,
  };
}

function stateOf(facts: Facts): number | undefined {
  const width = facts.required('embedding_length');
  if (facts.has('wkv.head_size')) {
    return width * (facts.required('wkv.head_size') + (facts.optional('token_shift_count') ?? 2));
  }
  if (facts.has('shortconv.l_cache')) return width * (facts.required('shortconv.l_cache') - 1);
  if (facts.has('kda.head_dim')) {
    const [state, groups] = [facts.required('kda.head_dim'), facts.required('attention.head_count')];
    return stateSpaceValues({ kernel: facts.optional('ssm.conv_kernel') ?? 4, inner: groups * state, state, groups });
  }
  if (!facts.has('ssm.state_size', 'ssm.inner_size', 'ssm.conv_kernel')) return undefined;
  return stateSpaceValues({
    kernel: facts.required('ssm.conv_kernel'),
    inner: facts.required('ssm.inner_size'),
    state: facts.required('ssm.state_size'),
    groups: facts.optional('ssm.group_count') ?? 0,
  });
}
