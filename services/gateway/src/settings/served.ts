import type { BackendSettings, Config, Serving } from '@orchestrator/proto';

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
