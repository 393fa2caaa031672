import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Arguments, type Operations, OrchestratorError, type Output } from '@orchestrator/proto';
import { eventually } from '../support/eventually.ts';
import { writeFiles } from '../support/files.ts';
import type { Rig } from './rig.ts';

export const stuckAfterMs = 60_000;
const pollMs = 150;
export const aboutRoom = /disk.* is full|of disk, and/;

/** One person's errand. `pick` is the seed's choice for it. */
export class Errand {
  /** What must still hold at the very end. */
  readonly lasting: (() => unknown)[] = [];
  wasSentOnce = true;
  readonly rig: Rig;
  readonly id: string;
  readonly pick: number;
  readonly #giveUpAt = Date.now() + stuckAfterMs;

  constructor(rig: Rig, id: string, pick: number) {
    this.rig = rig;
    this.id = id;
    this.pick = pick;
  }

  /** Asks until the answer is `done`. */
  async call<Name extends keyof Operations>(
    name: Name,
    input: Arguments<Operations[Name]>,
    done: (output: Output<Operations[Name]>) => unknown = () => true,
  ) {
    for (;;) {
      const output = await this.rig.stack.call(name, input).catch((error: unknown) => {
        if (
          error instanceof OrchestratorError &&
          (error.problem.code === 'unavailable' || aboutRoom.test(error.message))
        )
          return error;
        throw error;
      });
      if (!(output instanceof OrchestratorError) && done(output)) return output;
      if (name === 'chat_send') this.wasSentOnce = false;
      if (Date.now() > this.#giveUpAt) assert.fail(`${name} is stuck at ${JSON.stringify(output)}`);
      await sleep(pollMs);
    }
  }

  settled(thread_id: string) {
    return this.call('chat_get', { thread_id }, ({ busy }) => !busy);
  }

  /** The thread once it has ended, as which it must stay. */
  async chat(input: Arguments<Operations['chat_send']>) {
    const { id } = await this.call('chat_send', { ...input, wait: false });
    const { messages } = await this.settled(id);
    this.lasting.push(async () =>
      assert.deepEqual((await this.rig.stack.call('chat_get', { thread_id: id })).messages, messages),
    );
    return messages;
  }

  async holds(check: () => unknown) {
    await check();
    this.lasting.push(check);
  }

  folder(files: Record<string, string>) {
    const cwd = join(this.rig.workspace, this.id);
    // The disk may be full.
    return eventually(() => {
      mkdirSync(cwd, { recursive: true });
      writeFiles(cwd, files);
      return cwd;
    });
  }

  async decide(approval_id: string, decision: 'approve' | 'reject'): Promise<void> {
    await this.call('decide_approval', { approval_id, decision });
    if (decision === 'reject') return;
    const [approval] = await this.call(
      'list_approvals',
      { id: approval_id, status: 'all' },
      ([one]) => one?.status === 'pending' || one?.outcome?.startsWith('Applied'),
    );
    // A write that has met a full disk is put to the user again.
    if (approval!.status !== 'pending') return;
    assert.ok(aboutRoom.test(approval!.warning ?? '') && Date.now() < this.#giveUpAt, JSON.stringify(approval));
    await this.decide(approval_id, decision);
  }
}
