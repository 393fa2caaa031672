import { chooseSandbox } from '@orchestrator/engine-manager/choose-sandbox';
import { findProgram } from '@orchestrator/engine-manager/find-program';
import { readHardware } from '@orchestrator/engine-manager/hardware';
import { engineKindSchema, engineTitles, type Hardware, operations, sizeInWords } from '@orchestrator/proto';
import { type Finding, fromReason, ok, problem, warning } from '../findings.ts';
import type { Subject } from '../subject.ts';

const readings = new WeakMap<Subject, Promise<Hardware>>();

/** Read once, for the checks that need it. */
export function hardwareOf(subject: Subject): Promise<Hardware> {
  const reading =
    readings.get(subject) ??
    subject.live?.client.call(operations.list_hardware, {}) ??
    readHardware({ inContainer: false });
  readings.set(subject, reading);
  return reading;
}

export async function hardware(subject: Subject): Promise<Finding[]> {
  const { gpus, ramMiB, cpuCount, notes, constrained } = await hardwareOf(subject);
  const cards = gpus.map(({ name, vramMiB }) => `${name} with ${sizeInWords(vramMiB)}, `).join('');
  // Without a GPU, the last note only says so.
  const [troubles, verdict] = constrained ? [notes.slice(0, -1), notes.slice(-1)] : [notes, []];
  return [
    ok([`${cards}${sizeInWords(ramMiB)} of RAM, ${String(cpuCount)} CPU threads.`, ...verdict].join(' ')),
    ...troubles.map((note) => fromReason(warning, note, "Check the card's driver, and that your user may use it.")),
  ];
}

/** An engine that is absent is a problem only for a model that has been added on it. */
export async function engines({ live, shares, layout, variables }: Subject): Promise<Finding | Finding[]> {
  if (!live) {
    const installed = engineKindSchema.options.flatMap((engine) => {
      const program = findProgram(engine, layout, shares?.['engine-manager'].variables ?? variables);
      return program ? ok(`${engineTitles[engine]} is at ${program}.`) : [];
    });
    return installed.length > 0 ? installed : ok('None is installed. Starting a model fetches its engine.');
  }
  const { engines: supports, instances } = await live.client.call(operations.list_engines, {});
  return [
    ...supports.map(({ engine, usable, note }) => {
      const stranded = instances.filter((instance) => instance.engine === engine);
      const title = engineTitles[engine];
      if (usable) return ok(note.includes(title) ? note : `${title}: ${note}`);
      if (stranded.length === 0) return ok(`Not in use: ${note}`);
      const ids = stranded.map(({ backend }) => backend).join(', ');
      return fromReason(problem, `${ids} cannot start: ${note}`, 'Take it out with `models remove`.');
    }),
    ...instances.flatMap(({ backend, error, nextStep = `Read \`models logs ${backend}\`.` }) =>
      error ? problem(`${backend}: ${error}`, nextStep) : [],
    ),
  ];
}

export async function sandbox({ shares, stack }: Subject): Promise<Finding> {
  const named = shares?.['engine-manager'].sandbox.image;
  const inContainer = stack?.startedBy === 'compose';
  const { kind, image = '' } = await chooseSandbox(named, { tryBubblewrap: !inContainer });
  if (kind === 'container') return ok(`Commands run in a container of ${image}.`);
  const startDocker = 'Start Docker, and check that your user may use it.';
  if (kind === 'bubblewrap') {
    return named
      ? warning(`Docker does not answer, so commands run in bubblewrap and not in ${named}.`, startDocker)
      : ok('Commands run in bubblewrap.');
  }
  return inContainer
    ? warning('Docker does not answer, so no command can run.', startDocker)
    : warning(
        'Neither bubblewrap nor Docker works, so an approved command runs directly on this computer.',
        'Install bubblewrap (Linux), or start Docker.',
      );
}
