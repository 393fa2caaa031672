import { derivedId } from '@orchestrator/common';
import type { AgentSession } from '../adapters/adapter.ts';
import type { Assignment, ModelTurn } from '../agent/agent-loop.ts';
import type { Workspace } from '../agent/workspace.ts';
import type { Step } from '../generated/client.ts';
import { strategyOf } from '../strategies/index.ts';
import { promptsFor } from './conversation.ts';
import type { Surroundings } from './execution.ts';
import { askWithWhatFits } from './fit-history.ts';
import type { LiveMessage } from './live-message.ts';
import { type ClaimedRun, planOf } from './run.store.ts';

interface Setting extends Pick<Assignment, 'step' | 'signal' | 'resume'> {
  steps: readonly Step[];
  claimed: ClaimedRun;
  world: Surroundings;
  live: LiveMessage;
  workspace: Workspace | undefined;
  startedAt: number;
}

/** A step's model: builds its prompt for each turn, and notes what the step should record of the asking. */
export class StepSpeaker {
  readonly findings: Partial<Step> = {};
  private pushed: Parameters<AgentSession['onBranch']>[0] | undefined;

  constructor(private readonly setting: Setting) {}

  /** `remote` is an agent that works on a repository elsewhere, and is shown no files from here. */
  async toolUse(): Promise<'calls' | 'none' | 'own' | 'remote'> {
    const { settings, takesTools } = await this.setting.world.backends.get(this.setting.step.backend ?? '');
    if (settings.cursorRuntime) return settings.cursorRuntime === 'local' ? 'own' : 'remote';
    return takesTools ? 'calls' : 'none';
  }

  /** One turn with no files. A branch that a cloud agent has pushed becomes a pull request only after Approve. */
  async answerAlone(request: Assignment['request']): Promise<Partial<Step>> {
    const { step, resume, world } = this.setting;
    if (resume?.permit) world.gate.redeem(resume.permit.ticket, resume.permit.action);
    const remark = resume?.permit ? 'Open a pull request for your branch now. Change nothing else.' : resume?.reply;
    const transcript = remark ? [{ role: 'user' as const, content: remark }] : [];
    const {
      finishReason,
      promptTokens = null,
      completionTokens = null,
    } = await this.ask({ transcript, tools: undefined, briefing: undefined, shown: undefined });
    const ending = { finishReason, promptTokens, completionTokens };
    if (!this.pushed || finishReason !== 'complete' || resume?.permit) return ending;
    const approvalId = derivedId(step.runId, String(step.position), 'pull request');
    const { summary = null } = await request(approvalId, { kind: 'pull_request', ...this.pushed });
    return { ...ending, approvalId, request: summary };
  }

  async ask({ transcript, tools, briefing, shown }: ModelTurn): ReturnType<Assignment['ask']> {
    const { step, steps, claimed, world, live, signal, startedAt } = this.setting;
    const { run, history, thread } = claimed;
    const plan = planOf(run);
    const strategy = strategyOf(plan);
    const joined = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('\n\n');
    const prompts = promptsFor(history, {
      plan,
      transcript,
      question: run,
      system: joined(strategy.speakers?.(plan)[step.seat ?? 0]?.system, briefing),
      instructions: joined(shown, strategy.instructions?.(plan, step, steps)),
    });
    const terms = {
      caller: thread.createdBy,
      localOnly: thread.localOnly && !plan.blind,
      onQueue: (waiting: boolean): void => live.waitFor(waiting ? 'slot' : 'waiting'),
      onLoad: (loading: boolean): void => live.waitFor(loading ? 'loading' : 'waiting'),
    };
    const request = { model: step.model ?? '', tools, parameters: plan.parameters, signal, session: this.session() };
    live.beginTurn();
    const { prompt, completion } = await askWithWhatFits(
      prompts,
      ({ messages }) => world.calls.ask(step.backend ?? '', { ...request, messages }, live, terms),
      () => !live.turnHasBegun,
    );
    const { firstTokenAt } = completion;
    // Over several turns, the time spent on tools would be taken for the model's.
    this.findings.firstTokenMs =
      firstTokenAt !== undefined && transcript.length === 0 ? firstTokenAt - startedAt : null;
    this.findings.omittedTurns = prompt.omittedTurns || null;
    this.findings.deviceOutputCut = prompt.deviceOutputCut || null;
    return { ...completion, text: live.turnText, sawAllResults: prompt.allResults };
  }

  private session(): AgentSession {
    const { step, claimed, workspace, resume } = this.setting;
    const { repository, blind } = planOf(claimed.run);
    const last = claimed.history.at(-1);
    // An agent knows the thread only if it gave the last answer itself.
    const follows = step.phase === 'single' && last?.backend === step.backend && !blind;
    return {
      agentId: this.findings.agentId ?? step.agentId ?? (follows ? last.agentId : null),
      workspace,
      readOnly: step.phase === 'debate',
      repository,
      openPullRequest: resume?.permit?.action.kind === 'pull_request',
      onAgent: (agentId) => void (this.findings.agentId = agentId),
      onBranch: (pushed) => void (this.pushed = pushed),
    };
  }
}
