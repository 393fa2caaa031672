import { Controller } from '@nestjs/common';
import { Handles, ServiceContext, SettingsFeed } from '@orchestrator/common';
import {
  type BackendSettings,
  type Caller,
  type Catalog,
  type Input,
  modeOf,
  procedures,
  stepsOf,
} from '@orchestrator/proto';
import { workflowProblem } from '../orders/plans.ts';
import { chainFor } from '../routing/names.ts';
import { Router } from '../routing/router.ts';
import { Backends } from './backends.ts';
import { modelsOpenToAll } from './describe-backend.ts';
import { offeredModels } from './offered-models.ts';
import { setupHelp } from './setup-help.ts';

@Controller()
export class CatalogController {
  constructor(
    readonly context: ServiceContext,
    private readonly backends: Backends,
    private readonly router: Router,
    private readonly settings: SettingsFeed<'router'>,
  ) {}

  @Handles(procedures.offeredModels)
  offeredModels(settings: BackendSettings): Promise<string[]> {
    return offeredModels(this.backends.create(settings));
  }

  @Handles(procedures.catalog)
  async catalog({ afterChange }: Input<typeof procedures.catalog>, caller: Caller): Promise<Catalog> {
    if (afterChange) this.settings.forget();
    const roster = await this.router.roster();
    const { specialists, workflows, builtIn } = roster.settings;
    const statuses = await this.backends.statuses();
    const isReady = (link: string | undefined): boolean =>
      chainFor(roster, [link], {}).some(({ backend }) =>
        statuses.some(({ id, ready }) => ready && id === backend.settings.id),
      );
    return {
      backends: statuses
        .filter(({ discovered, running }) => !discovered || running)
        .map((status) => (caller.role === 'owner' ? status : { ...status, modelChoices: modelsOpenToAll(status) })),
      specialists: Object.entries(specialists).map(
        ([id, { description = '', backend = 'auto', fallback, mode, ...more }]) => ({
          id,
          description,
          backend,
          fallback,
          mode,
          builtIn: builtIn.includes(id),
          tools: more.tools ?? ['engineering'],
          taskKinds: more.taskKinds ?? [],
          capabilities: more.capabilities ?? [],
          backendReady: isReady(backend),
          fallbackReady: isReady(fallback),
          writesLocalFiles: false,
        }),
      ),
      workflows: Object.entries(workflows).map(([id, workflow]) => ({
        id,
        description: workflow.description,
        mode: modeOf(workflow),
        steps: stepsOf(workflow).map((step) => step.specialist ?? `${step.gate ?? ''} gate`),
        problem: workflowProblem(roster, workflow),
      })),
      setupHelp: statuses.some(({ ready }) => ready) ? undefined : setupHelp(statuses),
    };
  }
}
