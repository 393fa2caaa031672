import type { BackendStatus, Catalog } from '@orchestrator/proto';
import type { Choice } from '../state/chat.svelte.ts';

export interface Option extends Choice {
  label: string;
  detail: string;
  badge?: 'Local' | 'Remote' | 'Specialist';
  disabled?: boolean;
  /** It shows or hides a backend's other models. */
  expands?: true;
}

const modes: Option[] = [
  { pin: 'auto', label: 'Auto', detail: 'One model or a debate, to suit the message' },
  { pin: 'single', label: 'Single', detail: 'The first backend that is ready, local ones first' },
  { pin: 'debate', label: 'Debate', detail: 'Every backend that is ready drafts an answer' },
];

export function optionsFor(catalog: Catalog | undefined, chosen: Choice, expanded: string | undefined): Option[] {
  const { backends = [], specialists = [] } = catalog ?? {};
  const usable = specialists.filter(
    ({ builtIn, backendReady, fallbackReady }) => !builtIn && (backendReady || fallbackReady),
  );
  return [
    ...modes,
    ...backends.filter(({ ready }) => ready).flatMap((backend) => modelsOf(backend, chosen, expanded === backend.id)),
    ...usable.map(({ id, description }): Option => ({ pin: id, label: id, detail: description, badge: 'Specialist' })),
    ...backends
      .filter(({ ready }) => !ready)
      .map(({ id, nickname, reason = '' }) => ({ pin: id, label: nickname ?? id, detail: reason, disabled: true })),
  ];
}

export function chosenAmong(options: Option[], chosen: Choice): Option | undefined {
  const forPin = options.filter(({ pin, expands }) => pin === chosen.pin && !expands);
  return forPin.find(({ model }) => model === chosen.model) ?? forPin[0];
}

function modelsOf(backend: BackendStatus, chosen: Choice, expanded: boolean): Option[] {
  const { id: pin, nickname: name = pin, local, discovered, modelChoices } = backend;
  const optionOf = (model: string): Option => ({
    pin,
    // A configured backend's own model is left unnamed, so that the thread follows a change to the config.
    model: model === backend.model && !(discovered && modelChoices.length > 1) ? undefined : model,
    label: model,
    detail: name,
    badge: local ? 'Local' : 'Remote',
  });
  if (local || discovered || modelChoices.length < 2) return modelChoices.map(optionOf);
  const inFront = modelChoices.filter(
    (model) => model === backend.model || (pin === chosen.pin && model === chosen.model),
  );
  const others = modelChoices.filter((model) => !inFront.includes(model)).sort();
  const toggle: Option = {
    pin,
    label: `Other models of ${name} (${String(others.length)})…`,
    detail: '',
    expands: true,
  };
  return [...inFront.map(optionOf), ...(others.length > 0 ? [toggle] : []), ...(expanded ? others.map(optionOf) : [])];
}
