import { Controller } from '@nestjs/common';
import { expandHome, Handles, ServiceContext } from '@orchestrator/common';
import { type Caller, type Input, OrchestratorError, procedures } from '@orchestrator/proto';
import { summariseCapture } from './summarise-capture.ts';

@Controller()
export class CapturesController {
  constructor(readonly context: ServiceContext) {}

  @Handles(procedures.summariseCapture)
  summarise({ path }: Input<typeof procedures.summariseCapture>, caller: Caller): Promise<string> {
    if (caller.role !== 'owner')
      throw new OrchestratorError('forbidden', 'Only the owner may have a capture read.', "Send the owner's token.");
    return summariseCapture(expandHome(path));
  }
}
