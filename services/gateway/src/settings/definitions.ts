import { Injectable } from '@nestjs/common';
import {
  type Config,
  configSchema,
  type Definitions,
  foldName,
  graphFaults,
  type Input,
  isMapping,
  newNameSchema,
  type Operations,
  OrchestratorError,
  stepsOf,
  toolPacks,
} from '@orchestrator/proto';
import { builtInSpecialists, builtInWorkflows, withBuiltIn } from './built-in.ts';
import { withEntry, withoutEntries } from './edit-config.ts';
import { Settings } from './settings.ts';
import { YamlSource } from './yaml-source.ts';

type Kind = 'specialist' | 'workflow';

const builtIn = { specialist: builtInSpecialists, workflow: builtInWorkflows };
const spelledAs = (ids: string[], name: string): string | undefined =>
  ids.find((id) => id === name) ?? ids.find((id) => foldName(id) === foldName(name));

/** The owner's edits of specialists and workflows. */
@Injectable()
export class DefinitionEdits {
  constructor(private readonly settings: Settings) {}

  list(): Definitions {
    const config = this.asWritten();
    const all = withBuiltIn(config);
    const listed = <Entry>(
      kind: Kind,
      entries: Record<string, Entry>,
    ): { id: string; origin: 'built-in' | 'changed' | 'own'; settings: Entry }[] =>
      Object.entries(entries).map(([id, settings]) => ({
        id,
        origin: !Object.hasOwn(config[`${kind}s`], id) ? 'built-in' : spelledAs(builtIn[kind], id) ? 'changed' : 'own',
        settings,
      }));
    return {
      specialists: listed('specialist', all.specialists),
      workflows: listed('workflow', all.workflows),
      tools: [...toolPacks, ...Object.keys(config.toolServers)],
    };
  }

  saveSpecialist({ id, create, settings }: Input<Operations['save_specialist']>): Definitions {
    const fields = Object.entries(settings).map(([name, value]): [string, unknown] => [name, value || undefined]);
    return this.save('specialist', this.idFor('specialist', id, create), Object.fromEntries(fields));
  }

  saveWorkflow({ id, create, settings }: Input<Operations['save_workflow']>): Definitions {
    const { specialists, backends } = this.settings.shares.router;
    const known = [...Object.keys(specialists), ...backends.flatMap((one) => [one.id, one.nickname ?? one.id])];
    const faults = [
      ...settings.steps.flatMap(({ specialist, gate }, index) => {
        if (Boolean(specialist) === Boolean(gate))
          return `step ${String(index + 1)} needs a specialist or a gate, and not both`;
        const isKnown = !specialist || specialist.includes('${') || spelledAs(known, specialist);
        return isKnown ? [] : `there is no specialist "${specialist}"`;
      }),
      ...graphFaults(stepsOf(settings)),
    ];
    if (faults.length > 0)
      throw new OrchestratorError('invalid_input', `${id} could not run: ${faults.join('; ')}.`, 'Correct its steps.');
    return this.save('workflow', this.idFor('workflow', id, create), { ...settings, mode: settings.mode || undefined });
  }

  remove(kind: Kind, name: string): Definitions {
    const config = this.asWritten();
    const id = spelledAs(Object.keys(config[`${kind}s`]), name);
    const isBuiltIn = spelledAs(builtIn[kind], name) !== undefined;
    if (id === undefined)
      throw new OrchestratorError(
        'not_found',
        isBuiltIn ? `${name} is built in, and cannot be removed.` : `The config has no ${kind} "${name}".`,
        isBuiltIn ? 'Change it, or leave it unused.' : 'Check its id with `agents`.',
      );
    const users = kind === 'specialist' && !isBuiltIn ? usersOf(id, config) : [];
    if (users.length > 0)
      throw new OrchestratorError('conflict', `${id} is used by ${users.join(', ')}.`, 'Take it out there first.');
    this.settings.saveConfig((text) => withoutEntries(text, `${kind}s`, [id]));
    return this.list();
  }

  private save(kind: Kind, id: string, fields: Record<string, unknown>): Definitions {
    this.settings.saveConfig((text) => withEntry(text, `${kind}s`, id, fields));
    return this.list();
  }

  private idFor(kind: Kind, name: string, create: boolean): string {
    const known = spelledAs([...Object.keys(this.asWritten()[`${kind}s`]), ...builtIn[kind]], name);
    if (known !== undefined && create)
      throw new OrchestratorError(
        'conflict',
        `There is a ${kind} ${known} already.`,
        'Edit it, or choose another name.',
      );
    const fault = known === undefined && newNameSchema.safeParse(name).error?.issues[0]?.message;
    if (fault) throw new OrchestratorError('invalid_input', `The name cannot be used: it ${fault}.`, 'Choose another.');
    return known ?? name;
  }

  /** With `${NAME}` unexpanded, so that saving a setting does not write a variable's value into the file. */
  private asWritten(): Config {
    const inForce = this.settings.config ?? configSchema.parse({});
    const { value, errors } = new YamlSource('', this.settings.configText());
    const sections = Object.entries(isMapping(value) ? value : {}).filter(([key]) =>
      ['specialists', 'workflows'].includes(foldName(key)),
    );
    const written = errors.length === 0 && configSchema.safeParse(Object.fromEntries(sections)).data;
    if (!written)
      throw new OrchestratorError(
        'conflict',
        "The config's specialists and workflows cannot be read as they are written.",
        'Mend or edit them under Config.',
      );
    return { ...inForce, specialists: written.specialists, workflows: written.workflows };
  }
}

function usersOf(id: string, { workflows, specialists, team }: Config): string[] {
  const isAmong = (names: (string | undefined)[]): boolean =>
    names.some((name) => foldName(name ?? '') === foldName(id));
  return [
    ...Object.entries(workflows).flatMap(([name, { steps }]) =>
      isAmong(steps.map(({ specialist }) => specialist)) ? `the workflow ${name}` : [],
    ),
    ...Object.entries(specialists).flatMap(([name, { backend, fallback, escalateTo }]) =>
      name !== id && isAmong([backend, fallback, escalateTo]) ? `the specialist ${name}` : [],
    ),
    ...(isAmong([team?.planner, team?.reviewer, ...(team?.coders ?? [])]) ? ['the team'] : []),
  ];
}
