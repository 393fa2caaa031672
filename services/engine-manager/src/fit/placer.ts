import type { Accelerator } from '@orchestrator/proto';
import { indices, largest, MiB, sum } from './arithmetic.ts';
import type { Engine, Load, Placement } from './engines/engine.ts';
import type { Model } from './model/model.ts';
import type { Room, Wish } from './wish.ts';

const contextStep = 256;

/** Tries the ways in which one engine could load one model into the memory that is free. */
export class Placer {
  readonly #engine: Engine;
  readonly #model: Model;
  readonly #wish: Wish;
  readonly #room: Room;
  /** The sets of cards that may be used, from the roomiest card alone upwards. One empty set if there is no card. */
  readonly #cardSets: Accelerator[][];

  constructor(engine: Engine, model: Model, wish: Wish, room: Room) {
    this.#engine = engine;
    this.#model = model;
    this.#wish = wish;
    this.#room = room;
    const byRoom = room.gpus.filter((card) => engine.canUse(card)).sort((a, b) => b.freeMiB - a.freeMiB);
    const sets = indices(wish.useAllGpus === false ? Math.min(1, byRoom.length) : byRoom.length)
      .map((last) => byRoom.slice(0, last + 1).sort((a, b) => a.index - b.index))
      .filter((cards) => engine.canSplit(model, cards.length));
    this.#cardSets = sets.length ? sets : [[]];
  }

  /** Without leaving layers in RAM while there is a card. */
  whole(contextTokens: number): Placement | undefined {
    const sets = this.#wish.useAllGpus ? this.#cardSets.toReversed() : this.#cardSets;
    return sets.map((cards) => this.#place(contextTokens, cards)).find((placement) => this.#holds(placement));
  }

  fitsOneDevice(contextTokens: number): boolean {
    return this.#holds(this.#place(contextTokens, this.#cardSets[0] ?? []));
  }

  /** With as many layers on the cards as they hold, which may be none. */
  partial(contextTokens: number): Placement | undefined {
    const { placePartly } = this.#engine;
    if (!placePartly || !this.#cardSets[0]?.length) return undefined;
    const load = this.#load(contextTokens);
    for (let gpuLayers = this.#model.layers.length; gpuLayers >= 0; gpuLayers--) {
      const sets = gpuLayers ? this.#cardSets : [[]];
      const found = sets.map((cards) => placePartly(load, cards, gpuLayers)).find((option) => this.#holds(option));
      if (found) return found;
    }
    return undefined;
  }

  /** What to show when nothing fits: the attempt that leaves the least without a place. */
  nearestMiss(contextTokens: number): Placement {
    const missing = ({ cards }: Placement): number =>
      sum(cards.map(({ card, bytes }) => Math.max(0, bytes - card.freeMiB * MiB)));
    return this.#cardSets
      .map((cards) => this.#place(contextTokens, cards))
      .reduce((best, next) => (missing(next) < missing(best) ? next : best));
  }

  longestContext(): number {
    const { trainedContext } = this.#model;
    if (this.whole(trainedContext)) return trainedContext;
    let [fitting, failing] = [0, Math.ceil(trainedContext / contextStep)];
    while (failing - fitting > 1) {
      const middle = Math.floor((fitting + failing) / 2);
      if (this.whole(middle * contextStep)) fitting = middle;
      else failing = middle;
    }
    return fitting * contextStep;
  }

  #load(contextTokens: number): Load {
    return { model: this.#model, contextTokens, correctionBytes: (this.#wish.correctionMiB ?? 0) * MiB };
  }

  #place(contextTokens: number, cards: Accelerator[]): Placement {
    return this.#engine.place(this.#load(contextTokens), cards);
  }

  #holds({ cards, ramBytes, gpuLayers }: Placement): boolean {
    if (!cards.length) return !this.#engine.needsGpu && ramBytes <= this.#room.ramFreeMiB * MiB;
    if (cards.some(({ card, bytes }) => bytes > card.freeMiB * MiB)) return false;
    const unified = cards.filter(({ card }) => card.unified);
    // All that is then left in RAM is the embedding, which is mapped from the file and read a row at a time.
    if (!unified.length && gpuLayers === undefined) return true;
    const sharedMiB = largest([this.#room.ramFreeMiB, ...unified.map(({ card }) => card.freeMiB)]);
    return ramBytes + sum(unified.map(({ bytes }) => bytes)) <= sharedMiB * MiB;
  }
}
