import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { Controller } from '@nestjs/common';
import { Handles, ServiceContext, SettingsFeed } from '@orchestrator/common';
import { type Input, type Model, OrchestratorError, type Output, store } from '@orchestrator/proto';
import { sameName } from '../catalog/catalog.ts';
import { Hub } from '../hub/hub.ts';
import { bytesToFetch } from '../jobs/download-model.ts';
import { JobStore } from '../jobs/job.store.ts';
import { groupModels, isGguf, partPaths, totalBytes } from '../store/group-models.ts';
import { modelPath, usualFolder } from '../store/paths.ts';
import { measure } from '../store/scan-store.ts';
import { Store } from '../store/store.ts';
import { checkRoom } from '../transfer/disk.ts';
import { describeRemote } from './describe-remote.ts';
import { findStored, type Named, readName } from './names.ts';
import { findOffer, variantsAmong } from './offers.ts';
import { searchCatalog, searchHub } from './search.ts';
import { ggufModel, isCopyOf, offeredModel, withStored } from './views.ts';

/** Inside the deadline of the call, so that the caller hears the reason. */
const hubDeadlineMs = 40_000;
const searchDeadlineMs = 10_000;

@Controller()
export class ModelsController {
  constructor(
    readonly context: ServiceContext,
    private readonly settings: SettingsFeed<'model-downloader'>,
    private readonly onDisk: Store,
    private readonly jobs: JobStore,
  ) {}

  @Handles(store.describe)
  async describe(named: Input<typeof store.describe>): Promise<Output<typeof store.describe>> {
    const stored = await this.onDisk.models();
    const model = findStored(stored, named);
    if (model)
      return { model, metadata: await this.onDisk.metadata(model), variants: await this.variantsOf(model, stored) };
    const remote = await describeRemote(await this.hub(hubDeadlineMs), this.onDisk.modelsDir, readName(named));
    return { ...remote, variants: remote.variants.map((variant) => withStored(variant, stored)) };
  }

  @Handles(store.describeFile)
  async describeFile({ path }: Input<typeof store.describeFile>): Promise<Output<typeof store.describeFile>> {
    if (!isAbsolute(path) || !isGguf(path))
      throw new OrchestratorError(
        'invalid_input',
        `${path} is not the absolute path of a .gguf file.`,
        'Give the whole path, such as /models/name.gguf.',
      );
    const dest = partPaths(resolve(path))[0] ?? path;
    const metadata = await this.onDisk.metadata({ format: 'gguf', dest });
    const stored = (await this.onDisk.models()).find((model) => model.dest === dest);
    if (stored) return { model: stored, metadata };
    const [model] = groupModels(dirname(dest), await measure(dirname(dest), partPaths(basename(dest))));
    if (model) return { model: { ...model, id: dest }, metadata };
    throw new OrchestratorError(
      'invalid_input',
      `${path} is a projector or an importance matrix, not a model.`,
      "Name the model's own GGUF.",
    );
  }

  @Handles(store.search)
  async search({ q, format }: Input<typeof store.search>): Promise<Output<typeof store.search>> {
    const { modelsDir } = this.onDisk;
    const { hfToken } = await this.settings.current();
    const live = await searchHub(await this.hub(searchDeadlineMs), modelsDir, q.trim(), format).catch(
      (error: unknown) => {
        // A refused token would otherwise pass for a network that is down.
        if (!(error instanceof OrchestratorError) || (hfToken && error.problem.code === 'forbidden')) throw error;
        return undefined;
      },
    );
    const stored = await this.onDisk.models();
    const found = live ?? searchCatalog(modelsDir, q, format);
    return { offline: !live, found: found.map((each) => ({ ...each, model: withStored(each.model, stored) })) };
  }

  @Handles(store.plan)
  async plan({ dest, ...named }: Input<typeof store.plan>): Promise<Output<typeof store.plan>> {
    const { modelsDir } = this.onDisk;
    const chosen = dest ? resolve(modelsDir, dest) : undefined;
    const stored = await this.onDisk.models();
    const known = findStored(stored, named);
    if (known?.downloaded && !chosen) return { model: known };

    const hub = await this.hub(hubDeadlineMs);
    const offer = await findOffer(hub, readName(known ? originOf(known) : named));
    const { repo: hfRepo, revision, gated } = offer.facts;
    const files = offer.files.map(({ path }) => path);
    const folder = chosen ?? usualFolder(modelsDir, hfRepo, offer.format);
    const model = { ...offeredModel(modelsDir, offer), dest: modelPath(folder, files) };
    const copy = stored.find((each) => each.dest === model.dest && isCopyOf(model, each));
    if (copy) return { model: copy };

    // The Hub lists a gated repository's files to anyone, and refuses only their content.
    if (gated) (await hub.open(offer.facts, files[0] ?? '', 'bytes=0-0')).body.destroy();
    await checkRoom(folder, await bytesToFetch(await this.settings.current(), offer.facts, offer.files, folder));
    const bytes = totalBytes(offer.files);
    return { model, action: { kind: 'download', modelId: model.id, hfRepo, revision, files, bytes, dest: folder } };
  }

  /** Those that the repository had when one was last downloaded, and those that are stored. */
  private async variantsOf({ format, hfRepo, gated }: Model, stored: Model[]): Promise<Model[]> {
    if (format !== 'gguf' || !hfRepo) return [];
    const offered = variantsAmong(await this.jobs.offered(hfRepo));
    const listed = offered.map((each) => ggufModel(this.onDisk.modelsDir, { repo: hfRepo, gated }, each, offered));
    const unlisted = stored.filter(
      (copy) =>
        copy.format === 'gguf' && sameName(copy.hfRepo, hfRepo) && !listed.some(({ name }) => name === copy.name),
    );
    return [...listed.map((variant) => withStored(variant, stored)), ...unlisted];
  }

  private async hub(deadlineMs: number): Promise<Hub> {
    return new Hub(await this.settings.current(), AbortSignal.timeout(deadlineMs));
  }
}

/** The Hub's name for a stored model. */
function originOf({ id, name, format, hfRepo }: Model): Named {
  if (hfRepo) return { modelId: format === 'gguf' ? `${hfRepo}:${name}` : hfRepo, format };
  throw new OrchestratorError(
    'not_found',
    `It is not known which repository ${id} came from.`,
    'Download it by its org/name on Hugging Face.',
  );
}
