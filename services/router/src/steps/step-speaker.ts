import { derivedId } from '@orchestrator/common';
import type { OrchestratorError } from '@orchestrator/proto';
import type { AgentSession, ChatRequest } from '../adapters/adapter.ts';
import type { Access, Assignment, ModelTurn } from '../agent/assignment.ts';
import { lapse, repeatsItself } from '../agent/lapse.ts';
import { refusesImages } from '../backends/failures.ts';
import type { Terms } from '../calls/model-calls.ts';
import type { Step } from '../generated/client.ts';
import type { Completion } from '../replies/read-reply.ts';
import { strategyOf } from '../strategies/index.ts';
import type { Plan, Role } from '../strategies/plan.ts';
import { paragraphs } from '../prompts/paragraphs.ts';
import { type Prompt, promptsFor } from '../prompts/conversation.ts';
import type { Stage } from '../runs/stage.ts';
import { askWithWhatFits } from '../prompts/fit-history.ts';
import type { Images } from '../prompts/history.ts';
import { placeOf } from '../runs/journal.ts';
import type { LiveMessage } from './live-message.ts';
import type { Meter } from './meter.ts';
import { planOf } from '../runs/run.store.ts';

const repeatCheckMs = 250;

export interface Setting extends Stage, Pick<Assignment, 'step' | 'signal' | 'resume' | 'workspace' | 'request'> {
  steps: readonly Step[];
  live: LiveMessage;
  meter: Meter;
  hangUp: (failure: OrchestratorError) => void;
  startedAt: number;
}

interface Part {
  role: Role | undefined;
  /** In place of the user's message. */
  question: string | undefined;
  access: Access;
}

/** A step's model: builds its prompt for each turn, and notes what the step should record of the asking. */
export class StepSpeaker {
  readonly findings: Partial<Step> = {};
  readonly terms: Terms;
  private readonly plan: Plan;
  private pushed: Parameters<AgentSession['onBranch']>[0] | undefined;

  constructor(
    private readonly setting: Setting,
    private readonly part: Part,
  ) {
    const {
      claimed: { run, thread },
      live,
    } = setting;
    this.plan = planOf(run);
    this.terms = {
      caller: thread.createdBy,
      localOnly: thread.localOnly && !this.plan.blind,
      onWait: live.showWait,
    };
  }

  /** `remote` is an agent that works on a repository elsewhere, and is shown no files from here. */
  async toolUse(): Promise<'calls' | 'none' | 'own' | 'remote'> {
    const { settings, takesTools } = await this.setting.world.backends.get(this.setting.step.backend ?? '');
    if (settings.cursorRuntime) return settings.cursorRuntime === 'local' ? 'own' : 'remote';
    return takesTools ? 'calls' : 'none';
  }

  /** One turn with no tools. A branch that a cloud agent has pushed becomes a pull request only after Approve. */
  async answerAlone(): Promise<Partial<Step>> {
    const { step, resume, world, request } = this.setting;
    if (resume?.permit) world.gate.redeem(resume.permit.ticket, resume.permit.action);
    const remark = resume?.permit ? 'Open a pull request for your branch now. Change nothing else.' : resume?.reply;
    const { finishReason } = await this.ask({ transcript: remark ? [{ role: 'user', content: remark }] : [] });
    if (!this.pushed || finishReason !== 'complete' || resume?.permit || this.plan.noPullRequest)
      return { finishReason };
    const approvalId = derivedId(step.runId, String(step.position), 'pull request');
    const { summary = null } = await request(approvalId, { kind: 'pull_request', ...this.pushed });
    return { finishReason, approvalId, request: summary };
  }

  async ask({ transcript, tools, briefing, shown, schema }: ModelTurn): ReturnType<Assignment['ask']> {
    const { step, steps, claimed, live, meter, signal, startedAt, spent } = this.setting;
    const { run, history } = claimed;
    const { plan, part } = this;
    const exhausted = spent();
    if (exhausted) throw exhausted;
    meter.beginTurn();

    const makings = {
      plan,
      transcript,
      // Small models go on from whatever comes last, so a task comes after its files.
      question: { ...run, message: part.question ? paragraphs(shown, part.question) : run.message },
      system: paragraphs(part.role?.system, briefing),
      instructions: paragraphs(!part.question && shown, strategyOf(plan).instructions?.(plan, step, steps)),
    };
    const parameters = schema
      ? { response_format: { type: 'json_schema', json_schema: { name: 'answer', schema } } }
      : plan.parameters;
    const request = {
      model: step.model ?? '',
      tools,
      parameters,
      signal,
      session: this.session(),
      onReading: live.showReading,
    };
    live.beginTurn();
    const askShowing = (images?: Images): Promise<{ prompt: Prompt; completion: Completion }> =>
      askWithWhatFits(
        promptsFor(history, { ...makings, images }),
        ({ messages }) => this.call({ ...request, messages }),
        () => !live.turnHasBegun,
      );
    const { prompt, completion } = await askShowing(step.phase === 'single' ? claimed.images : undefined).catch(
      (error: unknown) => {
        // An image of an earlier turn must not bar a model that reads only text from the rest of the chat.
        if (!refusesImages(error) || claimed.images.size === 0 || claimed.images.has(run.turn)) throw error;
        this.findings.note = 'This model takes no images, so it did not see the earlier ones.';
        return askShowing();
      },
    );
    const { firstTokenAt, promptTokens, completionTokens = 0, contextTokens = null } = completion;
    this.findings.contextUsed = promptTokens ? promptTokens + completionTokens : null;
    this.findings.contextTokens = contextTokens;
    // Over several turns, the time spent on tools would be taken for the model's.
    this.findings.firstTokenMs =
      firstTokenAt !== undefined && transcript.length === 0 ? firstTokenAt - startedAt : null;
    this.findings.omittedTurns = prompt.omittedTurns || null;
    this.findings.deviceOutputCut = prompt.deviceOutputCut || null;
    return { ...completion, text: live.turnText, sawAllResults: prompt.allResults };
  }

  private async call(request: ChatRequest): Promise<Completion> {
    const { step, world, live, meter, journal, hangUp } = this.setting;
    const backend = step.backend ?? '';
    const calledAt = Date.now();
    const watch =
      this.plan.budget &&
      setInterval(() => {
        if ([live.turnText, live.message.reasoning ?? ''].some(repeatsItself))
          hangUp(lapse('was stopped: it kept writing the same words'));
      }, repeatCheckMs);
    let completion: Completion | undefined;
    try {
      completion = await world.calls.ask(backend, request, live, this.terms);
      meter.count(completion);
      return completion;
    } finally {
      clearInterval(watch);
      const { finishReason: ending = 'error', promptTokens, completionTokens } = completion ?? {};
      journal.add({
        type: 'model',
        ...placeOf(step),
        backend,
        model: request.model,
        ending,
        promptTokens,
        completionTokens,
        durationMs: Date.now() - calledAt,
      });
    }
  }

  private session(): AgentSession {
    const { step, claimed, workspace, resume } = this.setting;
    const { repository, blind } = this.plan;
    const last = claimed.history.at(-1);
    // An agent knows the thread only if it gave the last answer itself, and would remember a branch that was left.
    const follows =
      step.phase === 'single' && last?.backend === step.backend && !blind && claimed.run.afterTurn === null;
    return {
      agentId: this.findings.agentId ?? step.agentId ?? (follows ? last.agentId : null),
      workspace,
      readOnly:
        step.phase === 'debate' ||
        (workspace !== undefined && (this.part.access === 'read' || this.part.access === 'none')),
      repository,
      openPullRequest: resume?.permit?.action.kind === 'pull_request',
      onAgent: (agentId) => void (this.findings.agentId = agentId),
      onBranch: (pushed) => void (this.pushed = pushed),
    };
  }
}
