import { Controller } from '@nestjs/common';
import { Handles, reportProblem, ServiceContext, SettingsFeed } from '@orchestrator/common';
import { type Input, OrchestratorError, type Output, product, store } from '@orchestrator/proto';
import { Releases, releasesDeadlineMs } from '../releases/releases.ts';
import { chooseFile } from './choose-file.ts';

@Controller()
export class UpdatesController {
  constructor(
    readonly context: ServiceContext,
    private readonly settings: SettingsFeed<'model-downloader'>,
  ) {}

  @Handles(store.planUpdate)
  async plan({ app, repository }: Input<typeof store.planUpdate>): Promise<Output<typeof store.planUpdate>> {
    const { releasesUrl } = await this.settings.current();
    const releases = new Releases(releasesUrl, repository, AbortSignal.timeout(releasesDeadlineMs));
    const release = await releases.find('latest');
    const { tag_name: tag, body, assets } = release;
    const version = tag.replace(/^v(?=\d)/i, '');
    const packageUrl = assets.find(({ name }) => name === `${product.name}-${version}.tgz`)?.browser_download_url;
    const described = { tag, version, notes: body ?? undefined, packageUrl };

    const chosen = chooseFile(
      app,
      version,
      assets.map(({ name }) => name),
      process,
    );
    const asset = assets.find(({ name }) => name === chosen);
    const nextStep = `See github.com/${repository}/releases, or check again later.`;
    try {
      if (!asset) {
        const error = `${repository} ${tag} has no file for ${process.platform} on ${process.arch}.`;
        throw new OrchestratorError('not_found', error, nextStep);
      }
      const { name, size: bytes, browser_download_url: url } = asset;
      const sha256 = await releases.sha256Of(asset, release, nextStep);
      return { ...described, action: { kind: 'fetch_update', app, version, name, url, bytes, sha256 } };
    } catch (error) {
      return { ...described, problem: reportProblem(this.context.log, error) };
    }
  }
}
