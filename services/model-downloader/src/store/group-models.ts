import { join, posix } from 'node:path';
import { MiB, type Model } from '@orchestrator/proto';

export interface WeightsFile {
  /** Relative to the store, with forward slashes. */
  path: string;
  bytes: number;
}

const partSuffix = /-\d{5}-of-(\d{5,6})(?=\.\w+$)/;
const quantization = /(?<![a-z\d])(I?Q\d(_[A-Z\d]+)*|B?F16|F32|MXFP4)(?![a-z\d])/i;

/** A GGUF is a model, the parts of a split GGUF are one model, and so is a folder of safetensors. */
export function groupModels(modelsDir: string, files: WeightsFile[]): Model[] {
  // A projector gives another model sight, and is no model itself.
  const weights = files.filter(({ path }) => !/mmproj/i.test(posix.basename(path)));
  const groups = Map.groupBy(
    weights.toSorted((a, b) => a.path.localeCompare(b.path)),
    ({ path }) => (isGguf(path) ? path.replace(partSuffix, '') : posix.dirname(path)),
  );
  return [...groups].map(([id, parts]) => {
    const first = parts[0]?.path ?? '';
    const hfRepo = /([^/]+?)--([^/]+)/.exec(posix.dirname(first))?.slice(1).join('/');
    const gguf = isGguf(first);
    const name = gguf ? posix.parse(id).name : (hfRepo ?? posix.basename(id));
    return {
      id,
      name,
      format: gguf ? 'gguf' : 'safetensors',
      hfRepo,
      quantization: gguf ? quantization.exec(name)?.[0].toUpperCase() : undefined,
      weightsMiB: Math.ceil(parts.reduce((sum, { bytes }) => sum + bytes, 0) / MiB),
      gated: false,
      downloaded: isWhole(parts),
      dest: join(modelsDir, gguf ? first : id),
    };
  });
}

function isGguf(path: string): boolean {
  return /\.gguf$/i.test(path);
}

function isWhole(files: WeightsFile[]): boolean {
  const totals = files.flatMap(({ path }) => partSuffix.exec(path)?.[1] ?? []);
  return totals.length >= Number(totals[0] ?? 0);
}
