import type { Message } from './threads.ts';

/** A turn follows the one before it, unless it names an earlier one. So a thread is a tree, and a conversation is one branch. */
export interface Linked {
  turn: number;
  afterTurn?: number | null | undefined;
}

export function parentOf({ turn, afterTurn }: Linked): number {
  return afterTurn ?? turn - 1;
}

/** Those of `turns` that lead up to the turn `last`, and that one. Both lists are oldest first. */
export function leadingTo<Turn extends Linked>(turns: readonly Turn[], last: number): Turn[] {
  let wanted = last;
  return turns
    .toReversed()
    .filter((one) => {
      if (one.turn !== wanted) return false;
      wanted = parentOf(one);
      return true;
    })
    .reverse();
}

export interface ShownTurn extends Linked {
  /** The user's comes first. */
  messages: Message[];
  /** The turns that stand in the same place, this one among them. */
  versions: number[];
}

/** The newest conversation in a thread, or the newest that has the turn `through`. */
export function conversationOf(messages: readonly Message[], through?: number): ShownTurn[] {
  const turns = [...Map.groupBy(messages, ({ turn }) => turn)].map(([turn, own]) => ({
    turn,
    afterTurn: own[0]?.afterTurn,
    messages: own,
  }));
  const below = new Set([through]);
  for (const one of turns) if (below.has(parentOf(one))) below.add(one.turn);
  const last = turns.findLast(({ turn }) => below.has(turn)) ?? turns.at(-1);
  const byParent = Map.groupBy(turns, parentOf);
  return leadingTo(turns, last?.turn ?? 0).map((one) => ({
    ...one,
    versions: byParent.get(parentOf(one))?.map(({ turn }) => turn) ?? [],
  }));
}
