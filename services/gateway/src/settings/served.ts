import type { BackendSettings, Config, Serving, Shares } from '@orchestrator/proto';

/** The backends that have a `serve` section. With type `openai`, that is a model in LM Studio. */
export function servedBy(config: Config, configured: BackendSettings[]): Serving[] {
  return configured.flatMap(({ id, baseUrl }) => {
    const backend = config.backends[id];
    if (!backend || !('serve' in backend) || !backend.serve || backend.type === 'anthropic') return [];
    const engine = backend.type === 'openai' ? 'lmstudio' : backend.type;
    return {
      ...backend.serve,
      backend: id,
      engine,
      model: backend.model,
      port: backend.baseUrl ? Number(new URL(baseUrl).port) : undefined,
    };
  });
}

/** A port that the config calls not local may be a tunnel to another computer. */
export function ownServers(
  configured: BackendSettings[],
  candidates: BackendSettings[],
): Shares['engine-manager']['ownServers'] {
  const portOf = ({ baseUrl }: BackendSettings): string | undefined =>
    /^http:\/\/(?:127\.0\.0\.1|localhost):(\d+)\//.exec(baseUrl)?.[1];
  const tunnels = configured
    .filter(({ local, type, model }) => type === 'ollama' && !local && !/[:-]cloud$/i.test(model))
    .map(portOf);
  const here = [...configured, ...candidates].filter(
    (backend) => portOf(backend) && !tunnels.includes(portOf(backend)),
  );
  const addresses = (wanted: (backend: BackendSettings) => boolean): string[] =>
    here.filter(wanted).map(({ baseUrl }) => baseUrl);
  return {
    ollama: addresses(({ type }) => type === 'ollama'),
    lmstudio: addresses(({ type, local, discovered }) => type === 'openai' && (local || discovered)),
  };
}
