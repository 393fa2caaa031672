import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import type { Engine } from '../../services/model-downloader/src/engines/choose-assets.ts';
import { installEngine } from '../../services/model-downloader/src/engines/install-engine.ts';
import { planEngine } from '../../services/model-downloader/src/engines/plan-engine.ts';
import { newTransfer } from '../../services/model-downloader/src/transfer/fetch-file.ts';
import { Progress } from '../../services/model-downloader/src/transfer/progress.ts';
import type { Target } from './targets.ts';

/** The official build, checked as the product checks one. A folder each: Ollama crashes on llama.cpp's libraries. */
export async function addEngine(
  folder: string,
  engine: Engine,
  { platform, arch }: Target,
  scratch: string,
  releasesUrl: string,
): Promise<void> {
  const { signal } = new AbortController();
  // What Intel gets needs no vendor's toolkit, and so runs on every card: Vulkan, or Metal on a Mac.
  const plan = await planEngine(releasesUrl, engine, { platform, arch, vendor: 'intel' }, signal);
  const staging = await mkdtemp(join(scratch, 'engine-'));
  await installEngine(plan, staging, join(folder, 'runtime', 'bin', engine), newTransfer(signal, new Progress(0, 0)));
}
