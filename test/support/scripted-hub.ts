import { createHash, hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export type Files = Record<string, string | Buffer>;
export type Access = 'granted' | 'licence not accepted' | 'no gated right';
/** What happens halfway through a transfer. */
export type Fault = 'stall' | 'drop' | 'corrupt';

interface Blob {
  content: Buffer;
  /** As on the Hub, weights are kept on a second host under their SHA-256, and the rest under git's SHA-1. */
  large: boolean;
  digest: string;
}

interface Repo {
  name: string;
  sha: string;
  gated: boolean;
  /** Listed as the size of each large file, in place of the true one. */
  claimedBytes?: number;
  files: Map<string, Blob>;
}

/** Hugging Face's API with its file host, and GitHub's releases. */
export class ScriptedHub {
  /** For each connection. */
  bytesPerSecond = Infinity;
  honoursRanges = true;
  down = false;
  /** Any other token is invalid. */
  readonly tokens = new Map<string, Access>();
  /** Each spoils one transfer from the file host. */
  readonly faults: Fault[] = [];
  readonly requests: { host: 'hub' | 'files'; path: string; range?: string; authorization?: string }[] = [];
  /** By the file host. */
  bytesSent = 0;
  /** Every transfer from the file host waits while `bytesSent` is at this or more. */
  holdAt = Infinity;
  url = '';
  #filesUrl = '';
  #signature = 1;
  readonly #servers: Server[] = [];
  readonly #repos = new Map<string, Repo>();
  readonly #blobs = new Map<string, Buffer>();
  readonly #releases = new Map<string, object>();

  static async start(repos: Record<string, Files> = {}) {
    const hub = new ScriptedHub();
    hub.url = await hub.#listen('hub', (request, response, url) => hub.#answer(request, response, url));
    hub.#filesUrl = await hub.#listen('files', (request, response, url) => hub.#serve(request, response, url));
    for (const [name, files] of Object.entries(repos)) hub.addRepo(name, files);
    return hub;
  }

  /** For a stack. */
  get env() {
    return { HF_ENDPOINT: this.url, AGENT_ORCHESTRATOR_RELEASES_URL: this.url };
  }

  addRepo(
    name: string,
    files: Files,
    { gated = false, claimedBytes }: Partial<Pick<Repo, 'gated' | 'claimedBytes'>> = {},
  ) {
    const blobs = Object.entries(files).map(([path, data]): [string, Blob] => {
      const content = typeof data === 'string' ? Buffer.from(data) : data;
      const large = /\.(gguf|safetensors|bin|onnx)$/.test(path);
      const digest = large
        ? this.#keep(content)
        : createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
      return [path, { content, large, digest }];
    });
    const sha = hash('sha1', blobs.map(([path, { digest }]) => path + digest).join());
    this.#repos.set(name.toLowerCase(), { name, sha, gated, claimedBytes, files: new Map(blobs) });
  }

  /** The one added last is the project's latest. */
  addRelease(project: string, tag: string, files: Files, { notes = '', digests = true } = {}) {
    const assets = Object.entries(files).map(([name, data]) => {
      const content = Buffer.from(data);
      const digest = this.#keep(content);
      const browser_download_url = `${this.url}/assets/${digest}/${name}`;
      return { name, size: content.length, digest: digests ? `sha256:${digest}` : null, browser_download_url };
    });
    for (const which of ['latest', `tags/${tag}`])
      this.#releases.set(`/repos/${project}/releases/${which}`, { tag_name: tag, body: notes, assets });
  }

  expireSignedUrls() {
    this.#signature++;
  }

  /** Keeps the repositories, releases and tokens. */
  reset() {
    this.bytesPerSecond = this.holdAt = Infinity;
    this.honoursRanges = true;
    this.down = false;
    this.faults.length = this.requests.length = this.bytesSent = 0;
  }

  async stop() {
    for (const server of this.#servers) server.close().closeAllConnections();
    await Promise.all(this.#servers.map((server) => once(server, 'close')));
  }

  #keep(content: Buffer) {
    const digest = hash('sha256', content);
    this.#blobs.set(digest, content);
    return digest;
  }

  async #listen(host: 'hub' | 'files', answer: (...call: [IncomingMessage, ServerResponse, URL]) => unknown) {
    const server = createServer((request, response) => {
      const { range, authorization } = request.headers;
      this.requests.push({ host, path: request.url!, range, authorization });
      answer(request, response, new URL(request.url!, 'http://hub'));
    });
    this.#servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  #answer(request: IncomingMessage, response: ServerResponse, { pathname, searchParams }: URL) {
    const json = (body: unknown) => response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
    const refuse = (status: number, code: string, error: string) =>
      response.writeHead(status, { 'x-error-code': code, 'x-error-message': error }).end(JSON.stringify({ error }));
    const redirect = (digest: string) =>
      response.writeHead(302, { location: `${this.#filesUrl}/${digest}?signature=${this.#signature}` }).end();

    if (this.down) return response.writeHead(503).end();
    if (this.#releases.has(pathname)) return json(this.#releases.get(pathname));
    if (pathname.startsWith('/repos/')) return response.writeHead(404).end();
    if (pathname.startsWith('/assets/')) return redirect(pathname.split('/')[2]!);

    const token = request.headers.authorization?.replace('Bearer ', '');
    const access = token === undefined ? undefined : this.tokens.get(token);
    if (token !== undefined && !access) return refuse(401, '', 'Invalid credentials in Authorization header');
    if (pathname === '/api/models') {
      const [search, tag] = [searchParams.get('search')?.toLowerCase() ?? '', searchParams.get('filter')!];
      const found = [...this.#repos].filter(([name]) => name.includes(search)).map(([, repo]) => infoOf(repo));
      return json(found.filter(({ tags }) => tags.includes(tag)));
    }

    const [, name = '', route, path = ''] =
      /^(?:\/api\/models)?\/([^/]+\/[^/]+)(?:\/(revision|tree|resolve)\/[^/]+\/?(.*))?$/.exec(pathname) ?? [];
    const repo = this.#repos.get(name.toLowerCase());
    if (!repo) return refuse(token ? 404 : 401, 'RepoNotFound', 'Repository not found');
    if (route === 'tree') return json(treeOf(repo));
    if (route !== 'resolve') return json(infoOf(repo));

    if (repo.gated && !access) return refuse(401, 'GatedRepo', `Access to model ${name} is restricted. Please log in.`);
    if (repo.gated && access === 'licence not accepted')
      return refuse(403, 'GatedRepo', `Access to model ${name} is restricted and you are not in the authorized list.`);
    if (repo.gated && access === 'no gated right')
      return refuse(403, '', 'Please enable access to public gated repositories in your fine-grained token settings.');
    const blob = repo.files.get(decodeURIComponent(path));
    if (!blob) return refuse(404, 'EntryNotFound', 'Entry not found');
    response.setHeader('x-repo-commit', repo.sha).setHeader(blob.large ? 'x-linked-etag' : 'etag', `"${blob.digest}"`);
    if (!blob.large) return response.end(this.#begin(request, response, blob.content));
    response.setHeader('x-linked-size', blob.content.length);
    return redirect(blob.digest);
  }

  /** Writes the head of the answer, and returns its body. */
  #begin({ headers }: IncomingMessage, response: ServerResponse, content: Buffer) {
    const range = this.honoursRanges && /^bytes=(\d+)-(\d*)$/.exec(headers.range ?? '');
    const start = range ? Number(range[1]) : 0;
    const body = content.subarray(start, range && range[2] ? Number(range[2]) + 1 : undefined);
    if (range) response.setHeader('content-range', `bytes ${start}-${start + body.length - 1}/${content.length}`);
    response.writeHead(range ? (body.length > 0 ? 206 : 416) : 200, { 'content-length': body.length });
    return body;
  }

  async #serve(request: IncomingMessage, response: ServerResponse, { pathname, searchParams }: URL) {
    if (searchParams.get('signature') !== String(this.#signature)) return response.writeHead(403).end('Expired');
    const body = this.#begin(request, response, this.#blobs.get(pathname.slice(1))!);
    if (request.method === 'HEAD') return response.end();
    let fault = this.faults.shift();
    const step = this.bytesPerSecond === Infinity && this.holdAt === Infinity && !fault ? 2 ** 20 : 2 ** 16;
    const startedAt = performance.now();
    for (let sent = 0; sent < body.length; sent += step) {
      while (this.bytesSent >= this.holdAt && !response.destroyed) await sleep(10);
      if (response.destroyed) return;
      let chunk = body.subarray(sent, sent + step);
      if (fault && sent + step >= body.length / 2) {
        if (fault === 'stall') return;
        // Not at once, or what the client has yet to read would be lost with the connection.
        if (fault === 'drop') return sleep(1000).then(() => response.destroy());
        [chunk, fault] = [Buffer.from(chunk.map((byte) => ~byte)), undefined];
      }
      this.bytesSent += chunk.length;
      await new Promise((resolve) => response.write(chunk, resolve));
      const earlyMs = startedAt + (1000 * (sent + chunk.length)) / this.bytesPerSecond - performance.now();
      if (earlyMs > 0) await sleep(earlyMs);
    }
    return response.end();
  }
}

function infoOf({ name, sha, gated, files }: Repo) {
  const paths = [...files.keys()];
  const formats = ['gguf', 'safetensors'].filter((format) => paths.some((path) => path.endsWith(`.${format}`)));
  const weights = [...files].filter(([path]) => path.endsWith('.safetensors'));
  const total = Math.ceil(weights.reduce((sum, [, { content }]) => sum + content.length / 2, 0));
  return {
    id: name,
    sha,
    gated: gated && 'manual',
    pipeline_tag: 'text-generation',
    tags: [...formats, 'license:mit'],
    siblings: paths.map((rfilename) => ({ rfilename })),
    safetensors: total ? { parameters: { BF16: total }, total } : undefined,
  };
}

function treeOf({ files, claimedBytes }: Repo) {
  return [...files].map(([path, { content, large, digest }]) => ({
    type: 'file',
    path,
    size: content.length,
    oid: large ? hash('sha1', digest) : digest,
    lfs: large ? { oid: digest, size: claimedBytes ?? content.length, pointerSize: 134 } : undefined,
  }));
}
