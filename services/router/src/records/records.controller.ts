import { Controller } from '@nestjs/common';
import { Bus, Handles, ServiceContext } from '@orchestrator/common';
import {
  type Caller,
  files,
  type Input,
  limits,
  type Operations,
  operations,
  OrchestratorError,
  type Output,
  type Run,
  type RunDetail,
  runProcedures,
  type StepDetail,
} from '@orchestrator/proto';
import { Search } from '../search/search.ts';
import { authorOf, lineageOf, spoken } from '../runs/lineage.ts';
import { RunRecords } from './run-records.ts';
import { planOf, RunStore } from '../runs/run.store.ts';
import { detailView, lineageView, partView, runView, transcriptOf } from './views.ts';

@Controller()
export class RecordsController {
  constructor(
    readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly records: RunRecords,
    private readonly search: Search,
    private readonly store: RunStore,
  ) {}

  @Handles(operations.get_run)
  async get({ run_id: id }: Input<Operations['get_run']>, caller: Caller): Promise<RunDetail> {
    const { run, position = 0 } = await this.records.find(id, caller);
    return detailView(run, await this.records.history(run), run.steps[position - 1]);
  }

  @Handles(operations.list_runs)
  async list(input: Input<Operations['list_runs']>, caller: Caller): Promise<Run[]> {
    return (await this.records.list(input, caller)).map(runView);
  }

  @Handles(runProcedures.parts)
  async parts({ runId }: Input<typeof runProcedures.parts>, caller: Caller): Promise<Run[]> {
    const { run } = await this.records.find(runId, caller);
    const latest = new Map(spoken(run.steps).flatMap((step) => (step.backend ? [[step.task, step]] : [])));
    return [...latest.values()]
      .map((step) => partView(run, step))
      .sort((a, b) => (a.stepIndex ?? 0) - (b.stepIndex ?? 0));
  }

  @Handles(operations.get_step)
  async step({ run_id: id, position }: Input<Operations['get_step']>, caller: Caller): Promise<StepDetail> {
    const { run } = await this.records.find(`${id}.${String(position)}`, caller);
    const lineage = lineageOf(run.steps[position - 1] ?? { position, lineage: null });
    const { folder: root } = planOf(run);
    const parts = run.steps.filter((step) => lineageOf(step) === lineage);
    const wanted = { authors: parts.slice(0, 1).map(authorOf), characters: limits.messageBytes };
    return {
      ...lineageView(parts),
      transcript: transcriptOf(run, parts, await this.store.exchanges(run.id, lineage)),

      diffs: root
        ? await this.bus
            .call(files.authored, { ...wanted, changeSet: { threadId: run.threadId, root } }, { caller })
            .catch(unlessRevoked)
        : [],
    };
  }

  @Handles(operations.get_run_log)
  log(input: Input<Operations['get_run_log']>, caller: Caller): Promise<Output<Operations['get_run_log']>> {
    return this.records.log(input, caller);
  }

  @Handles(operations.search_runs)
  async find(
    { query, limit }: Input<Operations['search_runs']>,
    caller: Caller,
  ): Promise<Output<Operations['search_runs']>> {
    const found = await this.search.find(query, limit, { caller, withLocalOnly: true, isLocalOnly: false });
    return operations.search_runs.output.parse(found);
  }
}

/** The transcript can still be read after the grant of its folder has been taken back. */
function unlessRevoked(error: unknown): [] {
  if (error instanceof OrchestratorError && error.problem.code === 'forbidden') return [];
  throw error;
}
