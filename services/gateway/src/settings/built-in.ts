import { type Config, foldName, type Specialist, type Workflow } from '@orchestrator/proto';

const plans =
  'You plan software changes. Read what you need of the project, then give a short, ordered plan that names the files to change and the risks. Change nothing.';
const builds =
  'You are a careful programmer. Make the change that is asked for, in full and in the style of the project.';

const talksThrough = (backend: string, title: string, fallback: string): Specialist => ({
  description: `Text only, on ${title} if there is one`,
  backend,
  fallback,
  tools: [],
});

/** Each ends at `auto` or `local`, so that one local model is enough for all. */
const specialists: Record<string, Specialist> = {
  planner: { description: 'Plans an implementation', mode: 'plan', system: plans, taskKinds: ['architecture'] },
  builder: { description: 'Writes code', system: builds, taskKinds: ['development', 'testing', 'documentation'] },
  reviewer: {
    description: 'Reviews changes',
    mode: 'plan',
    system:
      'You review software changes. Report what is wrong, unsafe or missing, worst first, and say so plainly if nothing is. Change nothing.',
    taskKinds: ['review'],
  },
  'pr-triage': {
    description: 'Finds out why checks fail',
    mode: 'plan',
    system:
      'You find the cause of failing checks and bugs. Name the cause, your evidence, and the smallest fix. Change nothing.',
    taskKinds: ['debugging'],
  },
  researcher: {
    description: 'Searches the web and past runs, and cites its sources',
    tools: ['research', 'memory'],
    taskKinds: ['research'],
  },
  'gemini-planner': {
    description: 'A second planner, on Gemini if there is one',
    backend: 'gemini',
    fallback: 'auto',
    mode: 'plan',
    system: plans,
  },
  'cloud-builder': {
    description: "Writes code, in Cursor's cloud if that is set up",
    backend: 'cursor-cloud',
    fallback: 'builder',
    system: builds,
  },
  'late-infer-chat': talksThrough('lateinfer', 'late-infer', 'local'),
  'vllm-chat': talksThrough('vllm', 'vLLM', 'local'),
  'ollama-chat': talksThrough('ollama', 'Ollama', 'local'),
  'grok-chat': talksThrough('grok', 'Grok', 'auto'),
};

const steps = (...names: string[]): Workflow['steps'] => names.map((specialist) => ({ specialist }));

const workflows: Record<string, Workflow> = {
  'ship-feature': {
    description: 'Plan a feature, build it, and review it',
    steps: steps('planner', 'builder', 'reviewer'),
  },
  'troubleshoot-pr': {
    description: 'Find out why checks fail, fix the cause, and review the fix',
    steps: steps('pr-triage', 'builder', 'reviewer').with(1, {
      specialist: 'builder',
      task: 'Fix the cause that was found.',
    }),
  },
  'review-only': { description: 'Review, and change nothing', steps: steps('reviewer') },
  'local-and-cloud': {
    description: 'A local model and the cloud builder, side by side',
    mode: 'parallel',
    steps: steps('late-infer-chat', 'cloud-builder'),
  },
  'cloud-with-local-draft': {
    description: 'A local draft, which the cloud builder finishes',
    steps: steps('late-infer-chat', 'cloud-builder'),
  },
};

const unmentioned = <Entry>(builtIn: Record<string, Entry>, own: object): [string, Entry][] =>
  Object.entries(builtIn).filter(([id]) => !Object.keys(own).some((name) => foldName(name) === foldName(id)));

export const builtInSpecialists = Object.keys(specialists);
export const builtInWorkflows = Object.keys(workflows);

/** The config's own come first. One that has a built-in id keeps whatever it does not set. */
export function withBuiltIn(config: Config): Pick<Config, 'specialists' | 'workflows'> & { builtIn: string[] } {
  const own = Object.entries(config.specialists).map(([id, specialist]): [string, Specialist] => {
    const usual = Object.entries(specialists).find(([name]) => foldName(name) === foldName(id))?.[1];
    return [id, { ...usual, ...(specialist.backend && { fallback: undefined }), ...specialist }];
  });
  const added = unmentioned(specialists, config.specialists);
  return {
    specialists: Object.fromEntries(
      [...own, ...added].map(([id, specialist]) => [id, { backend: 'auto', ...specialist }]),
    ),
    workflows: { ...config.workflows, ...Object.fromEntries(unmentioned(workflows, config.workflows)) },
    builtIn: added.map(([id]) => id),
  };
}
