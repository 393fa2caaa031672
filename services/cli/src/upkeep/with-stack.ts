import type { Client } from '@orchestrator/proto';
import { BorrowedStack } from '../bridge/borrowed-stack.ts';
import { ownerClient } from '../call.ts';
import type { Setup } from '../setup.ts';

/** Does `work` as the owner, on the running stack or on one that is started for as long as it takes. */
export async function withStack<T>({ layout, shell }: Setup, work: (client: Client) => Promise<T>): Promise<T> {
  const stack = new BorrowedStack(layout, shell);
  try {
    await stack.origin();
    return await work(ownerClient(layout));
  } finally {
    await stack.giveBack();
  }
}
