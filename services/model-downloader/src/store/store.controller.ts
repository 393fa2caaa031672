import { Controller } from '@nestjs/common';
import { Handles, ServiceContext } from '@orchestrator/common';
import { type Operations, operations, type Output } from '@orchestrator/proto';
import { groupModels } from './group-models.ts';
import { scanStore } from './scan-store.ts';

@Controller()
export class StoreController {
  constructor(readonly context: ServiceContext) {}

  @Handles(operations.list_local_models)
  async list(): Promise<Output<Operations['list_local_models']>> {
    const { modelsDir } = this.context.layout;
    return { modelsDir, models: groupModels(modelsDir, await scanStore(modelsDir)) };
  }
}
