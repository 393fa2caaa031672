import type { Definitions } from '@orchestrator/proto';

type Settings = Definitions['specialists'][number]['settings'];
type Text = 'description' | 'system' | 'backend' | 'fallback' | 'escalateTo' | 'image' | 'taskKinds' | 'capabilities';

/** A specialist as its form holds it. */
export type SpecialistDraft = Record<Text, string> & { tools: string[]; readOnly: boolean };

export function specialistDraft(settings: Settings = {}): SpecialistDraft {
  const { description = '', system = '', backend = 'auto', fallback = '', escalateTo = '', image = '' } = settings;
  const { tools = ['engineering'], taskKinds = [], capabilities = [], mode } = settings;
  return {
    ...{ description, system, backend, fallback, escalateTo, image, tools },
    taskKinds: taskKinds.join(', '),
    capabilities: capabilities.join(', '),
    readOnly: mode === 'plan',
  };
}

/** Only what differs, so that a built-in specialist goes on following its original in the rest. */
export function specialistChanges(initial: SpecialistDraft, draft: SpecialistDraft): Settings {
  const [before, after] = [settingsOf(initial), settingsOf(draft)];
  const changed = (Object.keys(after) as (keyof Settings)[]).filter(
    (name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]),
  );
  // Naming a backend drops a built-in fallback, which the form still shows.
  if (changed.includes('backend')) changed.push('fallback');
  return Object.fromEntries(changed.map((name) => [name, after[name]]));
}

function settingsOf({ readOnly, taskKinds, capabilities, ...rest }: SpecialistDraft): Settings {
  const list = (text: string): string[] => text.split(',').flatMap((word) => word.trim() || []);
  return { ...rest, mode: readOnly ? 'plan' : 'agent', taskKinds: list(taskKinds), capabilities: list(capabilities) };
}
