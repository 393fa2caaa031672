import { type ActionOf, OrchestratorError } from '@orchestrator/proto';
import { type Release, Releases } from '../releases/releases.ts';
import { chooseAssets, type Engine, type Machine } from './choose-assets.ts';

const projects: Record<Engine, string> = { llamacpp: 'ggml-org/llama.cpp', ollama: 'ollama/ollama' };

export async function planEngine(
  releasesUrl: string,
  engine: Engine,
  machine: Machine,
  signal: AbortSignal,
): Promise<ActionOf<'fetch_engine'>> {
  const project = projects[engine];
  const releases = new Releases(releasesUrl, project, signal);
  const release = await latestBuild(releases);
  const { tag_name: version, assets } = release;
  const chosen = chooseAssets(
    engine,
    assets.map(({ name }) => name),
    machine,
  );
  const installByHand = `Install it from github.com/${project}, or run it as a container.`;
  if (chosen.length === 0)
    throw new OrchestratorError(
      'not_found',
      `${project} ${version} has no build for ${machine.platform} on ${machine.arch}.`,
      installByHand,
    );
  const archives = assets
    .filter(({ name }) => chosen.includes(name))
    .map(async (asset) => ({
      url: asset.browser_download_url,
      bytes: asset.size,
      sha256: await releases.sha256Of(asset, release, installByHand),
    }));
  return { kind: 'fetch_engine', engine, version, archives: await Promise.all(archives) };
}

/** llama.cpp's stable releases hold no programs, only the tag of the nightly build that they stand for. */
async function latestBuild(releases: Releases): Promise<Release> {
  const latest = await releases.find('latest');
  const pointer = latest.assets.find(({ name }) => name === 'nightly-tag.txt');
  if (!pointer) return latest;
  return releases.find(`tags/${encodeURIComponent((await releases.read(pointer.browser_download_url)).trim())}`);
}
