import type { ModelEntry } from '@huggingface/hub';
import { type ModelMetadata, OrchestratorError, type Shares, type WeightsFormat } from '@orchestrator/proto';
import { type Config, parseConfig } from '../store/config-json.ts';
import { readGguf } from '../store/gguf-metadata.ts';
import type { WeightsFile } from '../store/group-models.ts';
import { isSafePath } from '../store/paths.ts';
import type { Expected } from '../transfer/checksum.ts';
import { get, readBody, type Reply, statusFailure } from '../transfer/http.ts';
import { explainRefusal } from './refusal.ts';

export type HubSettings = Shares['model-downloader'];
export type HubFile = WeightsFile & Expected;

export interface Commit {
  repo: string;
  revision: string;
}

export interface RepoFacts extends Commit {
  gated: boolean;
  license: string | undefined;
  paramsB: number | undefined;
}

export interface Hit extends RepoFacts {
  task: string | undefined;
  paths: string[];
  modelType: string | undefined;
  weightsBytes: number | undefined;
}

/** A mirror may leave out any of these. */
interface Details {
  sha?: string;
  tags?: string[];
  safetensors?: { total?: number; totalFileSize?: number; parameters?: Record<string, number> };
  config?: unknown;
  filePaths?: string[];
}

const searchLimit = 40;

/** The Hub as one piece of work sees it: all its requests end with `signal`. */
export class Hub {
  constructor(
    private readonly settings: HubSettings,
    private readonly signal: AbortSignal,
  ) {}

  /** At its latest commit. */
  async repo(name: string): Promise<RepoFacts> {
    const info = await this.ask(name, ({ modelInfo }, options) =>
      modelInfo({ ...options, name, revision: 'main', additionalFields: ['sha', 'tags', 'safetensors'] }),
    );
    // A renamed repository keeps the name that was asked for, by which it will be looked for in the store.
    const facts = factsOf(info);
    return { ...facts, repo: facts.repo.toLowerCase() === name.toLowerCase() ? facts.repo : name };
  }

  /** Without those whose names could lead out of a folder. */
  files({ repo, revision }: Commit): Promise<HubFile[]> {
    return this.ask(repo, async ({ listFiles }, options) => {
      const entries = listFiles({ ...options, repo: { type: 'model', name: repo }, revision, recursive: true });
      return (await Array.fromAsync(entries))
        .filter(({ type, path }) => type === 'file' && isSafePath(path))
        .map(({ path, size, oid, lfs }) => ({ path, bytes: lfs?.size ?? size, digest: lfs?.oid ?? oid ?? '' }));
    });
  }

  search(query: string, format: WeightsFormat): Promise<Hit[]> {
    return this.ask(undefined, async ({ listModels }, options) => {
      const found = listModels({
        ...options,
        search: { query, tags: [format] },
        sort: 'downloads',
        limit: searchLimit,
        additionalFields: ['sha', 'tags', 'safetensors', 'config', 'filePaths'],
      });
      return (await Array.fromAsync(found)).map(hitOf);
    });
  }

  async json(commit: Commit, path: string): Promise<Config> {
    const body = await readBody(await this.open(commit, path));
    return parseConfig(body.toString(), `${path} of ${commit.repo}`);
  }

  ggufMetadata(commit: Commit, parts: WeightsFile[]): Promise<ModelMetadata> {
    const located = parts.map(({ path, bytes }) => ({ uri: this.fileUrl(commit, path), bytes }));
    return readGguf(`${parts[0]?.path ?? ''} of ${commit.repo}`, located, async (uri, init) => {
      const [start = 0, last = 0] = new Headers(init?.headers).get('range')?.match(/\d+/g)?.map(Number) ?? [];
      // The parser reads ahead, also past the end of a small file.
      if (start >= (located.find((part) => part.uri === uri)?.bytes ?? 0)) return new Response();
      const reply = await this.get(uri as string, commit.repo, `bytes=${String(start)}-${String(last)}`);
      const skipped = reply.statusCode === 206 ? 0 : start;
      return new Response(await readBody(reply, skipped, skipped + last - start + 1));
    });
  }

  open(commit: Commit, path: string, range?: string, signal?: AbortSignal): Promise<Reply> {
    return this.get(this.fileUrl(commit, path), commit.repo, range, signal);
  }

  private fileUrl({ repo, revision }: Commit, path: string): string {
    const encoded = [revision, ...path.split('/')].map(encodeURIComponent).join('/');
    return `${this.settings.hubUrl}/${repo}/resolve/${encoded}`;
  }

  /** The library gets no token: `get` adds it, and only for the Hub's own origin. */
  private async ask<T>(
    repo: string | undefined,
    question: (
      library: typeof import('@huggingface/hub'),
      options: { hubUrl: string; fetch: typeof fetch },
    ) => Promise<T>,
  ): Promise<T> {
    const { hubUrl } = this.settings;
    const library = await import('@huggingface/hub');
    const viaGet: typeof fetch = async (url) => {
      const reply = await this.get(url as string, repo);
      const { link } = reply.headers;
      return new Response(await readBody(reply), { headers: link ? { link: String(link) } : {} });
    };
    return question(library, { hubUrl, fetch: viaGet }).catch((error: unknown) => {
      if (error instanceof OrchestratorError) throw error;
      throw new OrchestratorError(
        'unavailable',
        `${hubUrl} does not answer as a Hugging Face Hub does.`,
        'Check HF_ENDPOINT, and whether this network wants you to sign in.',
      );
    });
  }

  private async get(url: string, repo: string | undefined, range?: string, signal = this.signal): Promise<Reply> {
    const { hubUrl, hfToken } = this.settings;
    const origin = URL.parse(hubUrl)?.origin ?? '';
    const reply = await get(url, { signal, range, credential: hfToken ? { origin, token: hfToken } : undefined });
    const { statusCode: status, headers } = reply;
    if (status < 300) return reply;
    const body = await readBody(reply, 0, 4096);
    const failure = statusFailure(reply, repo ?? 'the search');
    // A signed URL may have expired on its way here.
    if (reply.url.origin !== origin) throw failure.with({ retryable: status !== 404 });
    if (![401, 403, 404].includes(status)) throw failure;
    const [code, message] = [String(headers['x-error-code']), `${String(headers['x-error-message'])} ${String(body)}`];
    throw explainRefusal({ status, code, message, hubUrl, repo, hasToken: Boolean(hfToken) });
  }
}

function factsOf({ name, gated, sha, tags, safetensors }: Partial<ModelEntry> & Details): RepoFacts {
  return {
    repo: name ?? '',
    revision: sha ?? 'main',
    gated: Boolean(gated),
    license: tags?.find((tag) => tag.startsWith('license:'))?.replace('license:', ''),
    paramsB: safetensors?.total && Number((safetensors.total / 1e9).toPrecision(3)),
  };
}

function hitOf(info: ModelEntry & Details): Hit {
  const { task, filePaths = [], config, safetensors } = info;
  // The name of each type holds its bits: BF16, F8_E4M3, I32.
  const counted = Object.entries(safetensors?.parameters ?? {}).reduce(
    (sum, [type, count]) => sum + (count * Number(/\d+/.exec(type)?.[0] ?? 8)) / 8,
    0,
  );
  const weightsBytes = safetensors?.totalFileSize ?? (counted || undefined);
  const modelType = (config as { model_type?: string } | undefined)?.model_type;
  return { ...factsOf(info), task, paths: filePaths, modelType, weightsBytes };
}
