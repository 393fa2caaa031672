import { Controller } from '@nestjs/common';
import { Handles, ServiceContext } from '@orchestrator/common';
import { type Hardware, operations } from '@orchestrator/proto';
import { describeHardware } from './describe-hardware.ts';

/** Reading the hardware starts several programs, so callers share one recent reading. */
const freshForMs = 10_000;

@Controller()
export class HardwareController {
  private recent: { hardware: Promise<Hardware>; expiresAt: number } | undefined;

  constructor(readonly context: ServiceContext) {}

  @Handles(operations.list_hardware)
  list(): Promise<Hardware> {
    if (!this.recent || Date.now() > this.recent.expiresAt) {
      const hardware = import('./read-machine.ts').then(async ({ readMachine }) =>
        describeHardware(await readMachine()),
      );
      this.recent = { hardware, expiresAt: Date.now() + freshForMs };
    }
    return this.recent.hardware;
  }
}
