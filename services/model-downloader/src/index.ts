import { Module } from '@nestjs/common';
import { type RunningService, type ServiceContext, startService } from '@orchestrator/common';
import { StoreController } from './store/store.controller.ts';

@Module({ controllers: [StoreController] })
class ModelDownloaderModule {}

export function start(context: ServiceContext): Promise<RunningService> {
  return startService(context, ModelDownloaderModule);
}
