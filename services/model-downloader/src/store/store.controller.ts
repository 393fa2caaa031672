import { Controller } from '@nestjs/common';
import { Handles, ServiceContext, SettingsFeed, TicketGate } from '@orchestrator/common';
import { type Input, type Output, store } from '@orchestrator/proto';
import { catalog, catalogMetadata } from '../catalog/catalog.ts';
import { catalogModel, withStored } from '../models/views.ts';
import { explainDiskError } from '../transfer/disk.ts';
import { Store } from './store.ts';

@Controller()
export class StoreController {
  constructor(
    readonly context: ServiceContext,
    private readonly settings: SettingsFeed<'model-downloader'>,
    private readonly gate: TicketGate,
    private readonly onDisk: Store,
  ) {}

  @Handles(store.list)
  async list(): Promise<Output<typeof store.list>> {
    const { modelsDir } = this.onDisk;
    const stored = await this.onDisk.described();
    const models = stored.map(({ model }) => model);
    return {
      modelsDir,
      hfTokenSet: Boolean((await this.settings.current()).hfToken),
      stored,
      catalog: catalog.map((entry) => ({
        model: withStored(catalogModel(modelsDir, entry), models),
        metadata: catalogMetadata(entry),
      })),
    };
  }

  @Handles(store.delete)
  async delete({ ticket, action }: Input<typeof store.delete>): Promise<true> {
    this.gate.redeem(ticket, action);
    await this.onDisk.delete(action.dest).catch((error: unknown) => {
      throw explainDiskError(error, action.dest);
    });
    return true;
  }
}
