import { Facts, isRecord } from './facts.ts';

/** A quantisation's exemptions name modules as Transformers does. These are the ones large enough to matter. */
const exemptions: [module: RegExp, tensor: RegExp][] = [
  [/self_attn(\W*|\W+q_proj\W*)$/, /\.attn_(q|k|v|output)(_\w+)?\./],
  [/linear_attn(\W*|\W+out_proj\W*)$/, /\.(attn_qkv|attn_gate|ssm_\w+)\./],
  [/shared_experts?(\W*|\W+up_proj\W*)$/, /_shexp\./],
];

export function dtypeBits(facts: Facts): number {
  return /^(torch\.)?float(32)?$/.test(facts.text('dtype', 'torch_dtype') ?? '') ? 32 : 16;
}

/** The bits that a weight of each tensor takes in the model's own safetensors. Undefined if the config does not tell. */
export function storedBits(facts: Facts): ((tensorName: string) => number) | undefined {
  const plain = dtypeBits(facts);
  const settings = facts.get('quantization_config');
  if (!isRecord(settings)) return () => plain;
  const quantization = new Facts('quantization_config', settings);
  const bits = quantizedBits(quantization);
  if (!bits) return undefined;
  const covered = quantization.text('quant_method') === 'mxfp4' ? /_exps\./ : /^blk\./;
  const modules = quantization.list('modules_to_not_convert', 'ignore', 'llm_int8_skip_modules') ?? [];
  const exempt = exemptions.filter(([module]) => modules.some((name) => module.test(String(name))));
  return (name) => (covered.test(name) && !exempt.some(([, tensor]) => tensor.test(name)) ? bits : plain);
}

/** With the scales and zero points that each group of weights carries. */
function quantizedBits(quantization: Facts): number | undefined {
  const method = `${quantization.text('quant_method') ?? ''} ${quantization.text('quant_algo') ?? ''}`.toLowerCase();
  if (method.includes('mxfp4')) return 4 + 8 / 32;
  if (method.includes('fp4')) return 4 + 8 / 16;
  if (method.includes('fp8') || quantization.get('load_in_8bit') === true) return 8;
  if (quantization.get('load_in_4bit') === true) {
    return 4 + (quantization.get('bnb_4bit_use_double_quant') === true ? 8 : 32) / 64;
  }
  const groups = quantization.get('config_groups');
  const first = isRecord(groups) ? Object.values(groups).find(isRecord)?.weights : undefined;
  const scheme = isRecord(first) ? new Facts('quantization_config', first) : quantization;
  const bits = scheme.optional('bits', 'num_bits', 'w_bit');
  if (!bits) return undefined;
  // -1 stands for one group per row.
  const groupSize = Number(scheme.get('group_size', 'q_group_size'));
  const groupBits = scheme.text('type') === 'float' ? 8 : 16 + (scheme.get('symmetric') === true ? 0 : bits);
  return groupSize > 0 ? bits + groupBits / groupSize : bits;
}
