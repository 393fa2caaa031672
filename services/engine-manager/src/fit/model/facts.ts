import { OrchestratorError } from '@orchestrator/proto';

const mostLayers = 4096;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Typed reading of a file that anyone may have written. Where several keys are given, the first that is set counts. */
export class Facts {
  readonly #file: string;
  readonly #values: Record<string, unknown>;
  readonly #prefix: string;

  constructor(file: string, values: Record<string, unknown>, prefix: string = '') {
    this.#file = file;
    this.#values = values;
    this.#prefix = prefix;
  }

  get(...keys: string[]): unknown {
    return keys.map((key) => this.#values[this.#prefix + key]).find((value) => value !== undefined && value !== null);
  }

  has(...keys: string[]): boolean {
    return this.get(...keys) !== undefined;
  }

  text(...keys: string[]): string | undefined {
    const value = this.get(...keys);
    return typeof value === 'string' ? value : undefined;
  }

  list(...keys: string[]): unknown[] | undefined {
    const value = this.get(...keys);
    return Array.isArray(value) ? value : undefined;
  }

  optional(...keys: string[]): number | undefined {
    return this.optionalAt(0, ...keys);
  }

  /** For a key that holds one number for all layers, or one for each. */
  optionalAt(layer: number, ...keys: string[]): number | undefined {
    const key = keys.find((candidate) => this.has(candidate));
    if (key === undefined) return undefined;
    const list = this.list(key);
    const value = list ? list[layer] : this.get(key);
    const number = typeof value === 'bigint' ? Number(value) : value;
    if (typeof number === 'number' && number >= 0 && number <= Number.MAX_SAFE_INTEGER) return number;
    throw this.unusable(key);
  }

  required(key: string, ...aliases: string[]): number {
    return this.requiredAt(0, key, ...aliases);
  }

  requiredAt(layer: number, key: string, ...aliases: string[]): number {
    const value = this.optionalAt(layer, key, ...aliases);
    if (!value) throw this.unusable(key);
    return value;
  }

  layerCount(key: string, ...aliases: string[]): number {
    const count = this.required(key, ...aliases);
    if (count > mostLayers || !Number.isInteger(count)) throw this.unusable(key);
    return count;
  }

  unusable(key: string): OrchestratorError {
    return new OrchestratorError(
      'invalid_input',
      `The model's ${this.#file} has no usable ${this.#prefix}${key}, so its memory cannot be worked out.`,
      'Check that the file is whole and describes a language model, or choose another copy of the model.',
    );
  }
}
