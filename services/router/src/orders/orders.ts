import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import {
  actsDirectly,
  approvalProcedures,
  type Budget,
  type Caller,
  callerKey,
  files,
  type Input,
  type Operations,
  type Order,
  OrchestratorError,
  type runProcedures,
  type RunTerms,
  withoutSpacing,
} from '@orchestrator/proto';
import type { Wish } from '../routing/casting.ts';
import type { Roster } from '../routing/names.ts';
import { Router } from '../routing/router.ts';
import { Executor } from '../runs/executor.ts';
import { spoken } from '../runs/lineage.ts';
import { RunRecords, type WholeRun } from '../records/run-records.ts';
import { callerOf, planOf } from '../runs/run.store.ts';
import { retried, retryRefusal, wasDiscarded } from '../runs/retry.ts';
import { tasksOf } from '../records/views.ts';
import { speakerOfStep } from '../strategies/index.ts';
import { hasFailed } from '../strategies/outline.ts';
import type { Plan } from '../strategies/plan.ts';
import { chooseFolder } from '../threads/folder.ts';
import { questionOf, titleOf } from '../threads/question.ts';
import { ThreadsService } from '../threads/threads.service.ts';
import { dispatchPlan, recast, specialistsFor, teamPlan, workflowNamed, workflowPlan } from './plans.ts';

type Start = Input<typeof runProcedures.start>;
type NewOrder = Exclude<Order, { kind: 'follow_up' }>;

export interface Started {
  runId: string;
  note?: string | undefined;
}

/** Starts dispatches, workflows and teams, and takes them up again. */
@Injectable()
export class Orders {
  constructor(
    private readonly bus: Bus,
    private readonly executor: Executor,
    private readonly records: RunRecords,
    private readonly router: Router,
    private readonly threads: ThreadsService,
  ) {}

  async start({ order, runId, notAfter }: Start, caller: Caller): Promise<Started> {
    if (order.kind === 'follow_up') return this.followUp({ runId, notAfter }, order.input, caller);
    const terms: RunTerms = order.input;
    const text = order.kind === 'team' ? tidied(order.input.plan ?? order.input.goal ?? '') : order.input.task;
    const asked = questionOf({ ...terms, message: text });
    const question = { ...asked, localOnly: asked.localOnly || terms.local_only === true };
    const roster = await this.router.roster();
    const cwd = terms.cwd?.trim();
    const { root, note } = await chooseFolder(
      this.bus,
      { cwd, words: text, hasDefault: roster.settings.hasDefaultFolder, isNeeded: order.kind === 'team' },
      caller,
    );
    if (order.kind === 'team' && !root)
      throw new OrchestratorError(
        'invalid_input',
        `A team needs a granted folder${cwd ? `, and ${cwd} is not one${caller.role === 'owner' ? '' : ' that is shared with you'}` : ''}.`,
        'Grant one with add_allowed_dir or under Allowlist, and give it as cwd.',
      );

    const fingerprint =
      order.kind === 'team' && order.input.plan
        ? hash(
            'sha256',
            JSON.stringify([callerKey(caller), root, question.localOnly, question.context, withoutSpacing(text)]),
          )
        : undefined;
    if (fingerprint && order.kind === 'team' && !order.input.fresh) {
      const earlier = await this.records.latestWith(fingerprint);
      if (earlier && !wasDiscarded(earlier.steps)) return this.resume(earlier, caller, order.input);
    }

    const plan: Plan = {
      ...(await planFor(roster, order, question.message, { caller, localOnly: question.localOnly })),
      caller,
      folder: root,
      budget: budgetOf(terms, roster.settings.budget, caller),
      repository: terms.repo_url ? { url: terms.repo_url, branch: terms.branch } : undefined,
    };
    await this.requireTrail(plan);
    const title = plan.strategy === 'team' ? plan.title : undefined;
    await this.threads.begin(
      {
        runId,
        notAfter,
        threadId: undefined,
        question,
        pin: 'auto',
        model: undefined,
        plan,
        workspaceDir: root,
        title,
        fingerprint,
      },
      caller,
    );
    return { runId, note };
  }

  async retry(run: WholeRun, task: string | undefined, changes: Partial<Plan> = {}): Promise<void> {
    const before = planOf(run);
    const refusal = retryRefusal(run, before);
    if (refusal) throw refusal;
    const failed = tasksOf(run)
      .filter(hasFailed)
      .map(({ id }) => id);
    if (task && !failed.includes(task))
      throw new OrchestratorError(
        'not_found',
        `That run has no failed task "${task}".`,
        failed.length > 0 ? `Use one of: ${failed.join(', ')}.` : 'Retry the whole run.',
      );
    const plan = await recast(await this.router.roster(), { ...before, ...changes } as Plan, {
      caller: callerOf(before),
      localOnly: run.thread.localOnly,
    });
    await this.requireTrail(plan);
    // Were its old offer rejected meanwhile, the run would go on without the work that it counts as done.
    await this.bus.call(approvalProcedures.withdraw, { runId: run.id, what: 'changes' }, { caller: callerOf(plan) });
    await this.executor.extend(run.id, (known) => retried(known, plan, task));
  }

  private async requireTrail(plan: Plan): Promise<void> {
    if (plan.strategy === 'team' && plan.gitTrail && plan.folder)
      await this.bus.call(files.checkTrail, { root: plan.folder }, { caller: callerOf(plan) });
  }

  private async resume(run: WholeRun, caller: Caller, input: Input<Operations['run_team']>): Promise<Started> {
    if (run.status !== 'error' && run.status !== 'cancelled')
      return {
        runId: run.id,
        note: `This plan ${run.status === 'finished' ? 'has been run' : 'is being run'} already. Ask for a fresh run to start over.`,
      };
    const budget = budgetOf(input, (await this.router.roster()).settings.budget, caller);
    const { test_command: givenTestCommand, git_trail: gitTrail } = input;
    await this.retry(run, undefined, {
      budget,
      ...(givenTestCommand !== undefined && { givenTestCommand }),
      ...(gitTrail !== undefined && { gitTrail }),
    });
    return { runId: run.id, note: 'This plan was begun before, so its run goes on.' };
  }

  private async followUp(
    ids: Omit<Start, 'order'>,
    { run_id: id, message }: Extract<Order, { kind: 'follow_up' }>['input'],
    caller: Caller,
  ): Promise<Started> {
    const { run, position } = await this.records.find(id, caller);
    const before = planOf(run);
    const asked = spoken(run.steps).filter(
      (step) => step.backend && (position === undefined || step.position === position),
    );
    const step = asked.findLast(({ job }) => job === 'code') ?? asked.at(-1);
    if (!step?.backend) throw new OrchestratorError('conflict', 'No model has spoken in that run.', 'Use dispatch.');
    const { specialist } = speakerOfStep(before, step) ?? {};
    const { thread } = run;
    const question = questionOf({ message });
    const roster = await this.router.roster();
    const { root, note } = await chooseFolder(
      this.bus,
      { cwd: before.folder ?? '', words: '', hasDefault: false },
      caller,
    );
    const wish = {
      caller,
      localOnly: thread.localOnly || question.localOnly,
      backend: step.backend,
      model: step.model ?? undefined,
    };
    const plan: Plan = {
      ...(await dispatchPlan(roster, specialist ?? step.backend, wish)),
      caller,
      folder: root,
      budget: before.budget ?? roster.settings.budget,
      repository: before.repository,
      follows: { runId: run.id, title: titleOf(question.message) },
    };
    await this.threads.begin(
      { ...ids, threadId: thread.id, question, pin: thread.pin, model: thread.model ?? undefined, plan },
      caller,
    );
    return { runId: ids.runId, note };
  }
}

async function planFor(roster: Roster, { kind, input }: NewOrder, text: string, wish: Wish): Promise<Plan> {
  switch (kind) {
    case 'dispatch': {
      const plan = await dispatchPlan(roster, input.specialist, {
        ...wish,
        backend: input.backend || undefined,
        model: input.model || undefined,
      });
      return { ...plan, noPullRequest: input.cloud_auto_create_pr === false };
    }
    case 'workflow':
      return workflowPlan(roster, workflowNamed(roster, input.workflow), input.stop_on_error, wish);
    case 'team':
      return teamPlan(roster, text, input, wish);
    case 'routed': {
      const { specialists, reason } = await specialistsFor(roster, text, wish);
      const [only = '', another] = specialists;
      const steps = specialists.map((specialist) => ({ specialist }));
      return {
        ...(await (another
          ? workflowPlan(roster, ['routed', { description: reason, steps }], true, wish)
          : dispatchPlan(roster, only, wish))),
        reason,
      };
    }
  }
}

function tidied(text: string): string {
  return text.replaceAll(/\r\n?/g, '\n').trim();
}

/** A guest may ask for less than the owner has set, and not for more. */
function budgetOf(terms: RunTerms, usual: Budget, caller: Caller): Budget {
  const take = (asked: number | undefined, set: number): number =>
    actsDirectly(caller) ? (asked ?? set) : Math.min(asked ?? set, set);
  return {
    turns: take(terms.max_turns, usual.turns),
    tokens: take(terms.max_tokens, usual.tokens),
    seconds: take(terms.max_seconds, usual.seconds),
  };
}
