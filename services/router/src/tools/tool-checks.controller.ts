import { Controller } from '@nestjs/common';
import { Handles, reportProblem, ServiceContext, SettingsFeed } from '@orchestrator/common';
import { type Operations, operations, type Output } from '@orchestrator/proto';
import { Embedder } from '../search/embedder.ts';
import { searchWeb } from './research.ts';
import { ToolServers } from './tool-servers.ts';

type Checked = Output<Operations['check_tools']>[number];

@Controller()
export class ToolChecksController {
  constructor(
    readonly context: ServiceContext,
    private readonly embedder: Embedder,
    private readonly servers: ToolServers,
    private readonly settings: SettingsFeed<'router'>,
  ) {}

  @Handles(operations.check_tools)
  async check(): Promise<Checked[]> {
    const { toolServers, research, embedding } = await this.settings.current();
    const trials = new Map<string, Promise<string[] | undefined>>();
    for (const [id, server] of Object.entries(toolServers))
      trials.set(`toolServers.${id}`, this.servers.namesOf(id, server));
    if (research.searchUrl)
      trials.set(
        'research.searchUrl',
        searchWeb(research.searchUrl, 'test', new AbortController().signal).then(() => undefined),
      );
    if (embedding)
      trials.set(
        'embedding',
        this.embedder
          .model()
          .then((model) => model?.embed(['test'], { caller: 'owner', localOnly: false }))
          .then(() => undefined),
      );
    return Promise.all(
      [...trials].map(([setting, trial]) =>
        trial.then(
          (tools): Checked => ({ setting, tools }),
          (cause: unknown): Checked => ({ setting, problem: reportProblem(this.context.log, cause) }),
        ),
      ),
    );
  }
}
