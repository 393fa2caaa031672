import { Injectable } from '@nestjs/common';
import { SettingsFeed } from '@orchestrator/common';
import { type Fit, type FitWish, type Hardware, host, type Judged, sizeInWords } from '@orchestrator/proto';
import { bestQuantization, judgeFit } from '../fit/index.ts';
import { HostRunner } from '../runners/host-runner.ts';
import { correctionKey, EngineStore } from './engine.store.ts';
import { makeRoom, type Resident, roomWithout } from './make-room.ts';

/** Reading the hardware starts a program, so listings share one recent reading. */
const freshForMs = 3000;

/** How much memory there is, and what would have to leave for a model to fit. */
@Injectable()
export class Memory {
  private recent: { hardware: Promise<Hardware>; at: number } | undefined;

  constructor(
    private readonly onHost: HostRunner,
    private readonly settings: SettingsFeed<'engine-manager'>,
    private readonly store: EngineStore,
  ) {}

  hardware(): Promise<Hardware> {
    if (!this.recent || Date.now() - this.recent.at > freshForMs) {
      const hardware = this.onHost
        .call(host.hardware, {})
        .catch(async () => (await import('../hardware/read-hardware.ts')).readHardware({ inContainer: true }));
      this.recent = { hardware, at: Date.now() };
    }
    return this.recent.hardware;
  }

  /** For when a model has come or gone. */
  forgetReading(): void {
    this.recent = undefined;
  }

  /** The function throws for a model whose metadata does not say enough. */
  async judge(residents: Resident[]): Promise<(wish: FitWish) => Judged> {
    const [hardware, corrections, { memoryLimitMiB }] = await Promise.all([
      this.hardware(),
      this.store.corrections(),
      this.settings.current(),
    ]);
    const empty = roomWithout(hardware, residents, residents, memoryLimitMiB);
    return ({ id, metadata, variants, ...given }) => {
      const wish = { ...given, correctionMiB: corrections.get(correctionKey(given.engine, id)) };
      // The context is chosen as if it were alone, so that it does not depend on what happens to be loaded.
      const alone = judgeFit(metadata, wish, empty);
      const { contextTokens, longestContext } = alone;
      const without = (gone: Resident[]): Fit =>
        gone.length === residents.length
          ? alone
          : judgeFit(metadata, { ...wish, contextTokens }, roomWithout(hardware, residents, gone, memoryLimitMiB));
      const { fit, gone } = makeRoom(residents, without);
      return {
        ...fit,
        reason: memoryLimitMiB
          ? `${fit.reason} The config limits our models to ${sizeInWords(memoryLimitMiB)}.`
          : fit.reason,
        longestContext,
        unloads: gone.map(({ backend }) => backend),
        bestQuantization: variants?.length
          ? bestQuantization(metadata, variants, given, empty)?.quantization
          : undefined,
      };
    };
  }
}
