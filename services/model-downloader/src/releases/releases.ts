import { OrchestratorError } from '@orchestrator/proto';
import * as z from 'zod';
import type { Source } from '../transfer/fetch-file.ts';
import { get, readBody, statusFailure } from '../transfer/http.ts';

export const releasesDeadlineMs = 30_000;

const releaseSchema = z.object({
  // It becomes a folder's name.
  tag_name: z.string().regex(/^\w[\w.+-]*$/),
  body: z.string().nullish(),
  assets: z.array(
    z.object({ name: z.string(), size: z.number(), digest: z.string().nullish(), browser_download_url: z.string() }),
  ),
});
export type Release = z.infer<typeof releaseSchema>;
export type Asset = Release['assets'][number];

/** One project's releases, as GitHub's API describes them. */
export class Releases {
  private readonly what: string;

  constructor(
    private readonly releasesUrl: string,
    private readonly project: string,
    private readonly signal: AbortSignal,
  ) {
    this.what = `the latest release of ${project}`;
  }

  async find(which: 'latest' | `tags/${string}`): Promise<Release> {
    const text = await this.read(`${this.releasesUrl.replace(/\/+$/, '')}/repos/${this.project}/releases/${which}`);
    try {
      return releaseSchema.parse(JSON.parse(text));
    } catch {
      throw new OrchestratorError(
        'backend_failed',
        `${this.releasesUrl} does not describe ${this.what} as GitHub does.`,
        'Check AGENT_ORCHESTRATOR_RELEASES_URL.',
      );
    }
  }

  async read(url: string): Promise<string> {
    const reply = await get(url, { signal: this.signal });
    const body = await readBody(reply);
    if (reply.statusCode === 200) return new TextDecoder().decode(body);
    // GitHub says 403 too when its hourly limit is reached.
    throw statusFailure(
      reply.headers['x-ratelimit-remaining'] === '0' ? { ...reply, statusCode: 429 } : reply,
      this.what,
    );
  }

  /** The digest that GitHub gives, or else the asset's line in the release's SHA256SUMS. */
  async sha256Of({ name, digest }: Asset, { assets }: Release, nextStep: string): Promise<string> {
    const given = /^sha256:([\da-f]{64})$/.exec(digest ?? '')?.[1];
    if (given) return given;
    const sums = assets.find((asset) => /^SHA256SUMS(\.txt)?$/i.test(asset.name));
    const text = sums ? await this.read(sums.browser_download_url) : '';
    const listed = text.matchAll(/^([\da-f]{64}) +\*?(?:\.\/)?(.+)$/gim).find((line) => line[2] === name)?.[1];
    if (listed) return listed.toLowerCase();
    throw new OrchestratorError('backend_failed', `${name} has no published SHA-256 to check it by.`, nextStep);
  }
}

export function sourceOf({ url, bytes, sha256 }: { url: string; bytes: number; sha256: string }): Source {
  const name = url.slice(url.lastIndexOf('/') + 1);
  const open: Source['open'] = async (range, signal) => {
    const reply = await get(url, { range, signal });
    if (reply.statusCode < 300) return reply;
    reply.body.destroy();
    throw statusFailure(reply, name);
  };
  return { name, bytes, digest: sha256, open };
}
