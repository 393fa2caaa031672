import type { ActionOf } from './actions.ts';

/** Where a command would run, for the person who decides. */
export function whereItRuns({ sandbox, network, changeSet, keepsNothing }: ActionOf<'command'>): string {
  const place = {
    container: `In a container (${sandbox.image ?? ''})`,
    bubblewrap: 'In a bubblewrap sandbox',
    none: 'With no sandbox',
  }[sandbox.kind];
  const fate = keepsNothing ? 'is thrown away' : 'joins the draft, for you to review';
  return `${place}, on a copy of ${changeSet.root}, ${network ? 'with the network' : 'offline'}. What it changes there ${fate}.`;
}
