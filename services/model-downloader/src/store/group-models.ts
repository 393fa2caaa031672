import { join, posix } from 'node:path';
import { MiB, type Model } from '@orchestrator/proto';
import { quantizationIn } from './quantization.ts';

export interface WeightsFile {
  /** Relative to the store or the repository, with forward slashes. */
  path: string;
  bytes: number;
}

export interface Group<File extends WeightsFile = WeightsFile> {
  id: string;
  name: string;
  quantization: string | undefined;
  parts: File[];
  whole: boolean;
}

const partSuffix = /-\d{5}-of-(\d{5,6})(?=\.\w+$)/;

export function isGguf(path: string): boolean {
  return /\.gguf$/i.test(path);
}

export function withoutPartSuffix(path: string): string {
  return path.replace(partSuffix, '');
}

/** All the parts of a split GGUF, given any one of them. */
export function partPaths(path: string): string[] {
  const total = partSuffix.exec(path)?.[1];
  if (!total) return [path];
  return Array.from({ length: Number(total) }, (_, index) =>
    path.replace(partSuffix, `-${String(index + 1).padStart(5, '0')}-of-${total}`),
  );
}

export function totalBytes(files: { bytes: number }[]): number {
  return files.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** A GGUF is a model, the parts of a split GGUF are one model, and so is a folder of safetensors. */
export function groupWeights<File extends WeightsFile>(files: File[]): Group<File>[] {
  const groups = Map.groupBy(
    files.filter(isModel).sort((a, b) => a.path.localeCompare(b.path)),
    ({ path }) => (isGguf(path) ? withoutPartSuffix(path) : posix.dirname(path)),
  );
  return [...groups].map(([id, members]) => {
    // Some repositories hold a GGUF both whole and split.
    const unsplit = members.find(({ path }) => path === id);
    const parts = unsplit ? [unsplit] : members;
    const gguf = isGguf(parts[0]?.path ?? '');
    const name = gguf ? posix.parse(id).name : posix.basename(id);
    const quantization = gguf ? (quantizationIn(name) ?? quantizationIn(posix.basename(posix.dirname(id)))) : undefined;
    return { id, name, quantization, parts, whole: isWhole(parts) };
  });
}

export function groupModels(modelsDir: string, files: WeightsFile[]): Model[] {
  return groupWeights(files).map(({ id, name, quantization, parts, whole }) => {
    const first = parts[0]?.path ?? '';
    const hfRepo = /([^/]+?)--([^/]+)/.exec(posix.dirname(first))?.slice(1).join('/');
    const gguf = isGguf(first);
    return {
      id,
      name: gguf ? name : (hfRepo ?? name),
      format: gguf ? 'gguf' : 'safetensors',
      hfRepo,
      quantization,
      weightsMiB: Math.ceil(totalBytes(parts) / MiB),
      gated: false,
      downloaded: whole,
      dest: join(modelsDir, gguf ? first : id),
    };
  });
}

/** A projector gives another model sight, and an importance matrix serves to quantise one. */
function isModel({ path }: WeightsFile): boolean {
  const name = posix.basename(path);
  return !/mmproj/i.test(name) && !(/imatrix/i.test(name) && !quantizationIn(name));
}

function isWhole(files: WeightsFile[]): boolean {
  const totals = files.flatMap(({ path }) => partSuffix.exec(path)?.[1] ?? []);
  return totals.length >= Number(totals[0] ?? 0);
}
