import { Controller } from '@nestjs/common';
import { Handles, ServiceContext, SettingsFeed } from '@orchestrator/common';
import { type Caller, operations, type WritePolicy } from '@orchestrator/proto';
import { defaultGrant } from './default-grant.ts';

@Controller()
export class GrantsController {
  constructor(
    readonly context: ServiceContext,
    private readonly settings: SettingsFeed<'fs-writer'>,
  ) {}

  @Handles(operations.list_allowed_dirs)
  async list(_input: unknown, caller: Caller): Promise<WritePolicy> {
    const { workspaceCwd } = await this.settings.current();
    // The default folder is the owner's, and is not shared with guests.
    const grant = workspaceCwd && caller.role === 'owner' ? await defaultGrant(workspaceCwd, this.context.layout) : {};
    return {
      allowedDirectories: grant.directory ? [grant.directory] : [],
      defaultCwd: grant.directory ?? null,
      fileWrites: 'none',
      note: grant.refusal,
    };
  }
}
