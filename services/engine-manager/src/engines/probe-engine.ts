import { defaultBaseUrls, type EngineStatus } from '@orchestrator/proto';
import * as z from 'zod';

const timeoutMs = 2000;
const modelList = z.object({ data: z.array(z.object({ id: z.string() })).nullable() });

const lateInferHealth = z.object({
  name: z.literal('late-infer'),
  model: z.string(),
  device: z.string().optional(),
  device_kind: z.string().optional(),
  accel: z.string().optional(),
  weights_in_host_ram: z.boolean().optional(),
});

const engines = {
  ollama: {
    title: 'Ollama',
    healthPath: '/api/version',
    health: z.object({ version: z.string() }),
    start: 'ollama serve',
  },
  llamacpp: {
    title: 'llama-server',
    healthPath: '/health',
    health: z.object({ status: z.literal('ok') }),
    start: 'llama-server -m model.gguf',
  },
  lateinfer: { title: 'late-infer', healthPath: '/health', health: lateInferHealth, start: 'late-infer' },
};

type Finding = Omit<EngineStatus, 'kind' | 'origin' | 'baseUrl'>;

/** With no `origin`, nothing is configured and discovery is off, so nothing is contacted. */
export async function probeEngine(kind: EngineStatus['kind'], origin: string | undefined): Promise<EngineStatus> {
  const finding = origin ? await examine(kind, origin) : notReady(false, `No ${kind} backend is configured.`);
  const shown = origin ?? new URL(defaultBaseUrls[kind]).origin;
  return { kind, origin: shown, baseUrl: `${shown}/v1`, ...finding };
}

async function examine(kind: EngineStatus['kind'], origin: string): Promise<Finding> {
  const { title, healthPath, health, start } = engines[kind];
  const reply = await get(origin + healthPath);
  if (!reply) return notReady(false, `${title} does not answer at ${origin}. Start it with \`${start}\`.`);
  if (kind === 'llamacpp' && reply.status === 503) return notReady(true, `${title} is loading its model.`);
  if (!health.safeParse(reply.body).success) return notReady(false, `What answers at ${origin} is not ${title}.`);

  if (kind === 'lateinfer') {
    const {
      model,
      device,
      device_kind: deviceKind,
      accel,
      weights_in_host_ram: weightsInHostRam,
    } = lateInferHealth.parse(reply.body);
    return {
      running: true,
      ready: true,
      models: [model],
      model,
      device,
      deviceKind,
      accel,
      weightsInHostRam,
      gpuRunning: (deviceKind ?? 'cpu') !== 'cpu',
    };
  }
  const list = await get(`${origin}/v1/models`);
  // The keys are the router's alone, so a server that guards its list is taken at its health check's word.
  if (list?.status === 401) return { running: true, ready: true, models: [] };
  const models = modelList.safeParse(list?.body).data?.data?.map(({ id }) => id) ?? [];
  return models.length > 0 ? { running: true, ready: true, models } : notReady(true, `${title} has no models yet.`);
}

function notReady(running: boolean, reason: string): Finding {
  return { running, ready: false, models: [], reason };
}

async function get(url: string): Promise<{ status: number; body: unknown } | undefined> {
  const response = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(timeoutMs) }).catch(
    () => undefined,
  );
  return response && { status: response.status, body: await response.json().catch(() => undefined) };
}
