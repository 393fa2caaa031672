import type { GGUFParseOutput } from '@huggingface/gguf';
import { type ModelMetadata, OrchestratorError } from '@orchestrator/proto';

type GgufMetadata = Extract<ModelMetadata, { source: 'gguf' }>;

export interface GgufPart {
  /** An absolute path, or a URL for `fetch`. */
  uri: string;
  bytes: number;
}

/** Reads the headers alone. The keys are in the first part, and each part lists its own tensors. */
export async function readGguf(
  name: string,
  parts: GgufPart[],
  fetch?: typeof globalThis.fetch,
): Promise<GgufMetadata> {
  const { gguf } = await import('@huggingface/gguf');
  try {
    const headers = await Promise.all(
      parts.map(async ({ uri, bytes }) => ({ bytes, header: await gguf(uri, { fetch, allowLocalFile: !fetch }) })),
    );
    const keys = Object.entries(headers[0]?.header.metadata ?? {})
      .filter(([key, value]) => !(key.startsWith('tokenizer.') && Array.isArray(value)))
      .map(([key, value]): [string, unknown] => [key, withoutBigInts(value)]);
    const tensors = headers.flatMap(({ header, bytes }) => tensorsOf(header, bytes));
    return { source: 'gguf', keys: Object.fromEntries(keys), tensors };
  } catch (error) {
    if (error instanceof OrchestratorError) throw error;
    throw new OrchestratorError(
      'invalid_input',
      `${name} cannot be read as a GGUF (${(error as Error).message}).`,
      'Check that it is the right file, or download it again.',
    );
  }
}

function withoutBigInts(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutBigInts);
  return typeof value === 'bigint' ? Number(value) : value;
}

/** A tensor reaches to the next one, which also holds for types that are yet to be invented. */
function tensorsOf({ tensorInfos, tensorDataOffset }: GGUFParseOutput, fileBytes: number): GgufMetadata['tensors'] {
  const inOrder = tensorInfos.toSorted((a, b) => Number(a.offset - b.offset));
  const bytesPerWeight = new Map<number, number>();
  return inOrder.map(({ name, dtype, offset, shape: bigShape }, index) => {
    const shape = bigShape.map(Number);
    const weights = shape.reduce((product, length) => product * length, 1);
    const end = Number(inOrder[index + 1]?.offset ?? fileBytes - Number(tensorDataOffset));
    const span = end - Number(offset);
    // A file that is only a header ends before its last tensor.
    const bytes = span > 0 ? span : Math.round(weights * (bytesPerWeight.get(dtype) ?? 0));
    if (weights > 0) bytesPerWeight.set(dtype, bytes / weights);
    return { name, shape, bytes };
  });
}
