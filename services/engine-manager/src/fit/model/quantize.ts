import { product } from '../arithmetic.ts';
import { type Choice, type Mix, mixes, type Role, type TensorType, tensorTypes } from './quantization-mixes.ts';
import { isTied, type Tensor } from './shape.ts';

const roles: [RegExp, Role][] = [
  [/^output\./, 'output'],
  [/token_embd\./, 'embedding'],
  [/_exps\./, 'experts'],
  [/\.attn_[qk]\./, 'query'],
  [/\.attn_(v|kv_b)\./, 'value'],
  [/\.attn_qkv\./, 'qkv'],
  [/\.attn_output\./, 'attended'],
  [/\.ffn_(up|gate)/, 'up'],
  [/\.ffn_down/, 'down'],
];
const neverQuantized = /norm|ffn_gate_inp|conv1d|\.conv\.|per_layer_model_proj|^(v|a|mm)\.|(?<!\.weight)$/;

/** Publishers' own blends, such as UD-Q4_K_XL, count as the standard mix that they start from. */
export function mixNamed(quantization: string): Mix | undefined {
  const name = quantization.toUpperCase().replace(/^UD-/, '').replace(/^FP/, 'F');
  const family = name.replace(/_X*L$/, '');
  const candidates = [name, `${family}_M`, family, `${name}_MOE`, family.replace(/^Q8_K$/, 'Q8_0')];
  return candidates.map((candidate) => mixes[candidate]).find((mix) => mix !== undefined);
}

/** The tensors at the sizes that llama-quantize would give them. */
export function quantize(tensors: Tensor[], mix: Mix): Tensor[] {
  const tied = isTied(tensors);
  return tensors.map((tensor) => {
    const { name, shape } = tensor;
    if (shape.length < 2 || neverQuantized.test(name)) return tensor;
    const choice = choiceFor(tied && name.includes('token_embd') ? 'output.weight' : name, mix);
    const [type, share] = typeof choice === 'string' ? [choice, 1] : choice;
    const row = shape[0] ?? 0;
    const bits = share * bitsOf(type, row) + (1 - share) * bitsOf(mix.base, row);
    return { ...tensor, bytes: (product(shape) * bits) / 8 };
  });
}

function choiceFor(name: string, mix: Mix): Choice {
  const role = roles.find(([pattern, candidate]) => pattern.test(name) && mix[candidate])?.[1];
  return (role && mix[role]) ?? (name === 'output.weight' ? 'Q6_K' : mix.base);
}

function bitsOf(type: TensorType, row: number): number {
  const [bits, unevenRowBits = bits]: [number, number?] = tensorTypes[type];
  if (row % 32) return Math.max(bits, 16);
  return row % 256 ? unevenRowBits : bits;
}
