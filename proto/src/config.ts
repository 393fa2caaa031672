import * as z from 'zod';
import { isLoopback } from './backends.ts';
import { limits } from './limits.ts';
import { listenHostSchema } from './listen-host.ts';

/** People write `baseURL`, `base_url` and `BaseUrl`; all mean `baseUrl`. */
export function foldKey(key: string): string {
  return key.toLowerCase().replaceAll(/[\s_-]/g, '');
}

/** `llama.cpp`, `Llama-CPP` and `llamacpp` name the same backend. */
export function foldName(name: string): string {
  return foldKey(name).replaceAll('.', '');
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Respells keys as `keys` has them, and reads a key with no value as absent. */
function respell(keys: string[]): (value: unknown, context: z.RefinementCtx) => unknown {
  const spellings = new Map(keys.map((name) => [foldKey(name), name]));
  return (value, context) => {
    if (!isMapping(value)) return value;
    const respelled = new Map<string, unknown>();
    for (const [key, entry] of Object.entries(value)) {
      const name = spellings.get(foldKey(key)) ?? key;
      if (respelled.has(name)) context.addIssue({ code: 'custom', path: [name], message: 'is given twice' });
      if (entry !== null) respelled.set(name, entry);
    }
    return Object.fromEntries(respelled);
  };
}

function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess(respell(Object.keys(shape)), z.object(shape));
}

const text = z.string().trim();
const required = text.min(1, 'is empty');
const word = text.toLowerCase();
// `${NAME}` always expands to text, so numbers and flags are also accepted as text.
const count = z
  .union([z.number(), text], 'must be a whole number above 0')
  .pipe(z.coerce.number<string | number>().int().positive());
const countOrZero = z.union([z.literal([0, '0']).transform(() => 0), count]);
const flag = z.union([z.boolean(), text.pipe(z.stringbool())], 'must be true or false');
const httpUrl = text.pipe(
  z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// address', abort: true }),
);
export const baseUrlSchema = httpUrl.refine((value) => {
  const { username, password, search, hash } = new URL(value);
  return !(username || password || search || hash);
}, 'must not hold a login or a query; name the key in apiKeyEnv');

/** The id of a new backend, specialist or workflow: it must work as an @name, in a URL and as a file's name. */
export const newNameSchema = required
  .max(64)
  .regex(
    /^(?:[\p{L}\p{N}](?:[\p{L}\p{N}_.-]*[\p{L}\p{N}])?)?$/u,
    'may hold only letters and digits, with - _ or . between them',
  );

/** One name, or a list of them. */
const names = z
  .union([text, z.array(required)], 'must be a name or a list of names')
  .transform((value) => [value].flat().filter(Boolean));

const everyBackend = {
  nickname: text.max(48).optional(),
  local: flag.optional(),
  trusted: flag.optional(),
  fallback: names.optional(),
  maxConcurrent: count.optional(),
  tools: flag.optional(),
};
const serveShape = {
  weights: text.optional(),
  contextTokens: count.optional(),
  runtime: word.pipe(z.enum(['host', 'docker'])).optional(),
  image: text.optional(),
  quantization: word.optional(),
  trustRemoteCode: flag.optional(),
  useAllGpus: flag.optional(),
};
const modelServer = {
  ...everyBackend,
  model: required,
  baseUrl: baseUrlSchema.optional(),
  apiKey: text.optional(),
  apiKeyEnv: text
    .regex(/^[A-Z_][A-Z0-9_]*$/, 'must be the name of a variable in capitals, such as GROQ_API_KEY, and not the key')
    .optional(),
  maxTokens: count.optional(),
  serve: section(serveShape).optional(),
  probe: flag.optional(),
  probeTimeoutMs: count.optional(),
};
const loopbackServer = {
  ...modelServer,
  baseUrl: baseUrlSchema
    .refine(isLoopback, 'must be on 127.0.0.1 for this type; for another machine use type openai')
    .optional(),
};

const backendKinds = [
  z.object({ type: z.literal(['openai', 'vllm', 'anthropic']), ...modelServer }),
  z.object({ type: z.literal(['llamacpp', 'lateinfer']), ...loopbackServer }),
  z.object({ type: z.literal('ollama'), ...loopbackServer, contextTokens: count.optional() }),
  z.object({ type: z.literal('claude-cli'), ...everyBackend, command: required.optional(), model: text.optional() }),
  z.object({
    type: z.literal('cursor'),
    ...everyBackend,
    runtime: word.pipe(z.enum(['local', 'cloud'])).optional(),
    model: text.optional(),
  }),
  z.object({
    type: z.literal('http'),
    ...everyBackend,
    url: httpUrl,
    method: text
      .toUpperCase()
      .pipe(z.enum(['POST', 'PUT']))
      .optional(),
    headers: z.record(z.string(), text).optional(),
    timeoutMs: count.optional(),
  }),
] as const;

const backendSchema = z
  .preprocess(respell(backendKinds.flatMap((kind) => Object.keys(kind.shape))), z.looseObject({ type: word }))
  .pipe(
    z.discriminatedUnion('type', backendKinds) as z.ZodType<z.output<(typeof backendKinds)[number]>, { type: string }>,
  );
export type BackendConfig = z.infer<typeof backendSchema>;

const specialistSchema = section({
  description: text.optional(),
  backend: required.optional(),
  fallback: text.optional(),
  system: text.optional(),
  image: text.optional(),
  mode: word.pipe(z.enum(['plan', 'agent'])).optional(),
  tools: names.optional(),
  taskKinds: names.optional(),
  capabilities: names.optional(),
  escalateTo: text.optional(),
});
export const specialistsSchema = z.record(z.string(), specialistSchema);
export type Specialist = z.infer<typeof specialistSchema>;

export const toolPacks = ['engineering', 'research', 'memory'];

const workflowStepSchema = z.preprocess(
  (step) => (typeof step === 'string' ? { specialist: step } : step),
  section({
    id: required.optional(),
    specialist: required.optional(),
    backend: text.optional(),
    task: text.optional(),
    needs: names.optional(),
    gate: word.pipe(z.enum(['approve', 'record'])).optional(),
  }).refine(
    ({ specialist, gate }) => Boolean(specialist) !== Boolean(gate),
    'needs a specialist or a gate, and not both',
  ),
);
const workflowSchema = section({
  description: required,
  mode: word.optional(),
  steps: z.array(workflowStepSchema).min(1, 'is empty').max(limits.stepsPerWorkflow),
});
export const workflowsSchema = z.record(z.string(), workflowSchema);
export type Workflow = z.infer<typeof workflowSchema>;

const scalar = z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String);
export const toolServerSchema = section({
  command: required.optional(),
  args: z.array(scalar).optional(),
  env: z.record(z.string(), scalar).optional(),
  url: httpUrl.optional(),
  transport: word.pipe(z.enum(['stdio', 'http', 'sse'])).optional(),
  headers: z.record(z.string(), text).optional(),
  safe: names.optional(),
  local: flag.optional(),
}).refine(({ command, url }) => Boolean(command) !== Boolean(url), 'needs a command or a url, and not both');
export type ToolServer = z.infer<typeof toolServerSchema>;

const seatSchema = z.preprocess(
  (seat) => (typeof seat === 'string' ? { backend: seat } : seat),
  section({ backend: required, stance: text.optional() }),
);

const lateListensMs = 40_000;

const debateShape = {
  seats: z.array(seatSchema).max(limits.debateSeats).optional(),
  closer: text.optional(),
  maxRounds: count.pipe(z.number().max(limits.debateRounds)).optional(),
  stallMs: count.optional(),
};

/** `agents.config.yaml`, after `${NAME}` is expanded. */
export const configSchema = section({
  defaults: section({ wait: flag.optional(), model: text.optional() }).optional(),
  workspace: section({ cwd: text.optional() }).optional(),
  mcp: section({
    listenHost: listenHostSchema.optional(),
    guests: flag.optional(),
    cloudTokensPerDay: countOrZero.optional(),
  }).optional(),
  backends: z.record(z.string(), backendSchema).default({}),
  specialists: specialistsSchema.default({}),
  workflows: workflowsSchema.default({}),
  toolServers: z.record(z.string(), toolServerSchema).default({}),
  team: section({
    planner: required.optional(),
    coders: names.optional(),
    reviewer: required.optional(),
    testCommand: text.optional(),
    maxReworks: countOrZero.optional(),
    parallel: count.optional(),
    gitTrail: flag.optional(),
    watch: names.optional(),
  }).optional(),
  budget: section({ turns: count.optional(), tokens: count.optional(), seconds: count.optional() }).optional(),
  research: section({ searchUrl: baseUrlSchema.optional(), privateHosts: names.optional() }).optional(),
  embedding: section({ backend: required, model: text.optional() }).optional(),
  routing: section({ debateLocal: flag.optional(), classifier: text.optional() }).optional(),
  debate: section(debateShape).optional(),
  sandbox: section({ image: text.optional(), timeoutMs: count.optional() }).optional(),
  engines: section({
    idleMs: countOrZero.optional(),
    memoryLimitMiB: count.optional(),
    images: section({ llamacpp: text.optional(), ollama: text.optional(), vllm: text.optional() }).optional(),
  }).optional(),
  late: section({
    budgetMs: count.pipe(z.number().max(lateListensMs)).optional(),
    graceMs: count.optional(),
  }).optional(),
});
export type Config = z.infer<typeof configSchema>;

export const configStatusSchema = z.object({
  file: z.string(),
  errors: z.array(z.string()).describe('While there are any, the last good config stays in force.'),
  warnings: z.array(z.string()),
});
export type ConfigStatus = z.infer<typeof configStatusSchema>;
