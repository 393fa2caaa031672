import { Injectable } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import {
  type Approval,
  type Caller,
  callerKey,
  files,
  type Input,
  type Operations,
  operations,
  OrchestratorError,
  type Output,
} from '@orchestrator/proto';
import { Approvals } from './approvals.ts';

type Result = Output<Operations['add_allowed_dir']>;

/** `add_allowed_dir` and `remove_allowed_dir`. */
@Injectable()
export class FolderRequests {
  constructor(
    private readonly bus: Bus,
    private readonly approvals: Approvals,
  ) {}

  async add(
    { path: given, share_with_guests: share }: Input<Operations['add_allowed_dir']>,
    caller: Caller,
  ): Promise<Result> {
    const path = await this.bus.call(files.checkFolder, { path: given });
    if (caller.role !== 'owner' && (await this.granted(caller)).includes(path))
      return this.result(path, undefined, caller);
    const shareWith = { owner: share ? 'guests' : undefined, guest: 'guests', client: callerKey(caller) }[caller.role];
    return this.result(path, await this.approvals.ask({ kind: 'grant', path, shareWith }, caller), caller);
  }

  async remove({ path: given }: Input<Operations['remove_allowed_dir']>, caller: Caller): Promise<Result> {
    const granted = await this.granted(caller);
    // A folder that has been deleted can still be taken off the list.
    const path = granted.includes(given)
      ? given
      : await this.bus.call(files.checkFolder, { path: given }).catch(() => given);
    if (!granted.includes(path))
      throw new OrchestratorError('not_found', `${given} is not a granted folder.`, 'Pick one from list_allowed_dirs.');
    return this.result(path, await this.approvals.ask({ kind: 'revoke', path }, caller), caller);
  }

  private async granted(caller: Caller): Promise<string[]> {
    return (await this.bus.call(operations.list_allowed_dirs, {}, { caller })).allowedDirectories;
  }

  private async result(path: string, approval: Approval | undefined, caller: Caller): Promise<Result> {
    const state = { path, allowedDirectories: await this.granted(caller) };
    return { ...state, ...(approval ? this.approvals.asked(approval) : { approvalRequired: false }) };
  }
}
