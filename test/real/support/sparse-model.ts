import { statSync } from 'node:fs';
import { gguf } from '@huggingface/gguf';
import type { ModelMetadata } from '@orchestrator/proto';
import { type Field, type Tensor, writeGguf } from './gguf.ts';

/** Each tensor's shape by its name. A name without a suffix of its own gets `.weight`. */
export type Shapes = Record<string, number[]>;

export interface SparseModel {
  name: string;
  kind: string;
  architecture: string;
  vocabulary: number;
  width: number;
  blocks: number;
  /** Whether the embedding is also the output. */
  tied: boolean;
  /** Below the architecture's prefix. Plain numbers are whole. */
  keys: Record<string, number | number[] | Field>;
  block: (index: number) => Shapes;
  outside?: Shapes;
}

const isField = (value: number | number[] | Field): value is Field =>
  Array.isArray(value) && typeof value[0] === 'string';

/** Roughly the mix of Q4_K_M. Rows that its blocks do not divide get the older types. */
function encodingOf(name: string, [row, ...rest]: number[], full: boolean): Tensor['encoding'] {
  if (!rest.length || /norm|conv1d|\.conv$|gate_inp|ssm_[ad]$|bias$/.test(name)) return 'F32';
  if (full || row! % 32) return 'F16';
  const finer = /^output$|token_embd|attn_v$|[02468]\.ffn_down/.test(name);
  if (row! % 256) return finer ? 'Q8_0' : 'Q5_0';
  return finer ? 'Q6_K' : 'Q4_K';
}

function tokenizer(size: number): Record<string, Field> {
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${Buffer.of(byte).toString('hex').toUpperCase()}>`);
  const special = ['<unk>', '<s>', '</s>', ...bytes];
  const tokens = Array.from({ length: size }, (_, id) => special[id] ?? `w${id}`);
  return {
    'tokenizer.ggml.model': ['string', 'llama'],
    'tokenizer.ggml.tokens': ['string', tokens],
    'tokenizer.ggml.scores': ['float32', tokens.map(() => 0)],
    'tokenizer.ggml.token_type': ['int32', tokens.map((_, id) => (id < 3 ? 3 : id < special.length ? 6 : 1))],
  };
}

/** A model of real dimensions whose weights are a hole in the file. `full` keeps them at 16 bits. */
export function writeSparseModel(path: string, model: SparseModel, { full = false } = {}) {
  const { architecture, vocabulary, width, blocks } = model;
  const shapes: [string, number[]][] = [
    ...Object.entries({
      ...(model.tied ? {} : { output: [width, vocabulary] }),
      ...(model.outside ?? { output_norm: [width] }),
      token_embd: [width, vocabulary],
    }),
    ...Array.from({ length: blocks }, (_, index) =>
      Object.entries(model.block(index)).map(([name, shape]): [string, number[]] => [`blk.${index}.${name}`, shape]),
    ).flat(),
  ];
  const keys: SparseModel['keys'] = {
    embedding_length: width,
    block_count: blocks,
    'attention.layer_norm_rms_epsilon': ['float32', 1e-5],
    ...model.keys,
  };
  writeGguf(
    path,
    {
      'general.architecture': ['string', architecture],
      'general.file_type': ['uint32', full ? 1 : 15],
      ...Object.fromEntries(
        Object.entries(keys).map(([key, value]): [string, Field] => [
          `${architecture}.${key}`,
          isField(value) ? value : [Array.isArray(value) ? 'int32' : 'uint32', value],
        ]),
      ),
      ...tokenizer(vocabulary),
    },
    Object.fromEntries(
      shapes.map(([name, shape]) => [
        /\.bias$|ssm_[ad]$/.test(name) ? name : `${name}.weight`,
        { shape, encoding: encodingOf(name, shape, full) },
      ]),
    ),
  );
}

/** Its first blocks only, which load sooner. */
export function shortened(model: SparseModel, blocks: number): SparseModel {
  const keys = Object.entries(model.keys).map(([key, value]) => {
    const isPerBlock = Array.isArray(value) && !isField(value) && value.length === model.blocks;
    return [key, isPerBlock ? value.slice(0, blocks) : value] as const;
  });
  return { ...model, blocks, keys: Object.fromEntries(keys) };
}

/** A tensor's size is the distance to the next, so this shares no table of types with the writer. */
export async function readMetadata(path: string): Promise<ModelMetadata> {
  const { metadata, tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
  const end = BigInt(statSync(path).size) - tensorDataOffset;
  return {
    source: 'gguf',
    keys: Object.fromEntries(Object.entries(metadata).filter(([key]) => !key.startsWith('tokenizer.'))),
    tensors: tensorInfos.map(({ name, shape, offset }, index) => ({
      name,
      shape: shape.map(Number),
      bytes: Number((tensorInfos[index + 1]?.offset ?? end) - offset),
    })),
  };
}
