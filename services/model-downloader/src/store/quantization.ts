export const defaultQuantization = 'Q4_K_M';

const label = /(?<![a-z\d])([IT]?Q\d(_[A-Z\d]{1,3}(?![a-z\d]))*|B?FP?16|FP?32|(MX|NV)FP4)(?![a-z\d])/gi;

/** The last label in a GGUF's path, since a model's own name may look like one. */
export function quantizationIn(path: string): string | undefined {
  return path.match(label)?.at(-1)?.toUpperCase();
}

/** Rough: enough to rank quantisations, and to size one whose file cannot be looked at. */
export function bitsPerWeight(quantization: string | undefined): number {
  const bits = Number(/\d+/.exec(quantization ?? '')?.[0] ?? 16);
  if (!quantization?.startsWith('Q')) return bits >= 16 ? bits : bits + 0.25;
  return bits + (/_(M|X?L)$/.test(quantization) ? 0.85 : 0.5);
}

interface Variant {
  name: string;
  quantization?: string | undefined;
}

/** The variant that `tag` names by its quantisation or the end of its name. Without a tag, the nearest to the default. */
export function chooseVariant<V extends Variant>(variants: V[], tag: string | undefined): V | undefined {
  const plainestFirst = variants.toSorted((a, b) => a.name.length - b.name.length);
  if (tag === undefined) {
    const distance = ({ quantization }: V): number =>
      quantization === defaultQuantization
        ? -1
        : Math.abs(bitsPerWeight(quantization) - bitsPerWeight(defaultQuantization));
    return plainestFirst.sort((a, b) => distance(a) - distance(b))[0];
  }
  const wanted = tag.toUpperCase();
  return plainestFirst.find(
    ({ name, quantization }) =>
      quantization === wanted ||
      `-${name.toUpperCase().replaceAll('.', '-')}`.endsWith(`-${wanted.replaceAll('.', '-')}`),
  );
}

/** What follows the colon in a variant's id: its quantisation, or its name where that would be ambiguous. */
export function tagOf(variant: Variant, variants: Variant[]): string {
  const alike = variants.filter(({ quantization }) => quantization === variant.quantization);
  return variant.quantization && alike.length === 1 ? variant.quantization : variant.name;
}
