import { Controller } from '@nestjs/common';
import { Handles, ServiceContext } from '@orchestrator/common';
import {
  type Caller,
  type Input,
  type Operations,
  operations,
  type Output,
  procedures,
  type Thread,
  type ThreadSummary,
} from '@orchestrator/proto';
import { ThreadStore } from './thread.store.ts';
import { ThreadsService } from './threads.service.ts';
import { summaryOf } from './views.ts';

@Controller()
export class ThreadsController {
  constructor(
    readonly context: ServiceContext,
    private readonly threads: ThreadsService,
    private readonly store: ThreadStore,
  ) {}

  @Handles(procedures.startTurn)
  startTurn(input: Input<typeof procedures.startTurn>, caller: Caller): Promise<Thread> {
    return this.threads.startTurn(input, caller);
  }

  @Handles(procedures.findTurn)
  findTurn({ runId }: Input<typeof procedures.findTurn>, caller: Caller): Promise<Thread | null> {
    return this.threads.findTurn(runId, caller);
  }

  @Handles(operations.chat_get)
  get({ thread_id, before_turn }: Input<Operations['chat_get']>, caller: Caller): Promise<Thread> {
    return this.threads.get(thread_id, caller, before_turn);
  }

  @Handles(operations.chat_list)
  async list({ limit, after }: Input<Operations['chat_list']>, caller: Caller): Promise<ThreadSummary[]> {
    return (await this.store.list(caller, limit, after)).map(summaryOf);
  }

  @Handles(operations.chat_update)
  update(input: Input<Operations['chat_update']>, caller: Caller): Promise<ThreadSummary> {
    return this.threads.update(input, caller);
  }

  @Handles(operations.get_attachment)
  attachment(
    { attachment_id: id }: Input<Operations['get_attachment']>,
    caller: Caller,
  ): Promise<Output<Operations['get_attachment']>> {
    return this.store.attachment(id, caller);
  }

  @Handles(operations.chat_delete)
  async delete(
    { thread_id: id }: Input<Operations['chat_delete']>,
    caller: Caller,
  ): Promise<Output<Operations['chat_delete']>> {
    await this.threads.delete(id, caller);
    return { ok: true, id };
  }
}
