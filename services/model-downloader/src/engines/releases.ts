import { type ActionOf, OrchestratorError } from '@orchestrator/proto';
import * as z from 'zod';
import { get, readBody, statusFailure } from '../transfer/http.ts';
import { chooseAssets, type Engine, type Machine } from './choose-assets.ts';

const projects: Record<Engine, string> = { llamacpp: 'ggml-org/llama.cpp', ollama: 'ollama/ollama' };

const releaseSchema = z.object({
  // It becomes a folder's name.
  tag_name: z.string().regex(/^\w[\w.+-]*$/),
  assets: z.array(
    z.object({ name: z.string(), size: z.number(), digest: z.string().nullish(), browser_download_url: z.string() }),
  ),
});
type Release = z.infer<typeof releaseSchema>;

export async function planEngine(
  releasesUrl: string,
  engine: Engine,
  machine: Machine,
  signal: AbortSignal,
): Promise<ActionOf<'fetch_engine'>> {
  const project = projects[engine];
  const { tag_name: version, assets } = await latestBuild(releasesUrl, project, signal);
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
    .map(({ name, size, digest, browser_download_url: url }) => {
      const sha256 = /^sha256:([\da-f]{64})$/.exec(digest ?? '')?.[1];
      if (sha256) return { url, bytes: size, sha256 };
      throw new OrchestratorError('backend_failed', `${name} has no published SHA-256 to check it by.`, installByHand);
    });
  return { kind: 'fetch_engine', engine, version, archives };
}

/** llama.cpp's stable releases hold no programs, only the tag of the nightly build that they stand for. */
async function latestBuild(releasesUrl: string, project: string, signal: AbortSignal): Promise<Release> {
  const releases = `${releasesUrl.replace(/\/+$/, '')}/repos/${project}/releases`;
  const what = `the latest release of ${project}`;
  const read = async (url: string): Promise<string> => {
    const reply = await get(url, { signal });
    const body = await readBody(reply);
    if (reply.statusCode === 200) return body.toString();
    // GitHub says 403 too when its hourly limit is reached.
    throw statusFailure(reply.headers['x-ratelimit-remaining'] === '0' ? { ...reply, statusCode: 429 } : reply, what);
  };
  const readRelease = async (which: string): Promise<Release> => {
    const text = await read(`${releases}/${which}`);
    try {
      return releaseSchema.parse(JSON.parse(text));
    } catch {
      throw new OrchestratorError(
        'backend_failed',
        `${releasesUrl} does not describe ${what} as GitHub does.`,
        'Check AGENT_ORCHESTRATOR_RELEASES_URL.',
      );
    }
  };
  const latest = await readRelease('latest');
  const pointer = latest.assets.find(({ name }) => name === 'nightly-tag.txt');
  if (!pointer) return latest;
  return readRelease(`tags/${encodeURIComponent((await read(pointer.browser_download_url)).trim())}`);
}
