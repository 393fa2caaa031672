import { type Activity, type ChatMessage, isDispute, limits, OrchestratorError, textOf } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';
import { mayWantChanges } from '../routing/intent.ts';
import { authorOf } from '../runs/lineage.ts';
import type { LiveMessage } from '../steps/live-message.ts';
import type { Form } from '../strategies/plan.ts';
import { commandToolName } from '../tools/command.ts';
import { changesFiles } from '../tools/files.ts';
import type { Assignment, ModelTurn } from './assignment.ts';
import { briefings } from './briefing.ts';
import { submitChanges, takeProposals } from './changes.ts';
import { lapse } from './lapse.ts';
import { noteOnSources } from './sources.ts';
import { answerCall, type Outcome } from './tool-runner.ts';
import type { Transcript } from './transcript.ts';

/** How often a model may send again a proposal that did not apply, or an answer that could not be read. */
const mostCorrections = 2;
const malformedBeforeEscalation = 2;

/** Asks the model, answers its calls, and repeats. Then puts its changes to the user, or reads its answer. */
export class AgentLoop {
  private shown: Promise<string | undefined> | undefined;
  private sawAllResults = true;
  private takesSchema = true;

  constructor(
    private readonly assignment: Assignment,
    private readonly transcript: Transcript,
    private readonly live: LiveMessage,
  ) {}

  async run(): Promise<Partial<Step>> {
    const { transcript } = this;
    const { resume, signal, form } = this.assignment;
    this.restore();
    if (resume?.reply && transcript.own.length === 0 && !transcript.nextCall())
      await transcript.add({ message: { role: 'user', content: resume.reply } });
    while (!signal.aborted) {
      const last = transcript.exchanges.at(-1);
      const ending = await (transcript.nextCall()
        ? this.answerCall()
        : last?.message.role !== 'assistant'
          ? this.askModel()
          : form
            ? this.readForm(form, last.message)
            : this.conclude(last.message, last.ending?.finishReason ?? 'complete'));
      if (ending) return ending;
    }
    return { finishReason: 'stopped' };
  }

  private async askModel(): Promise<Partial<Step> | undefined> {
    const { transcript, assignment } = this;
    const turns = transcript.own.filter(({ message }) => message.role === 'assistant').length;
    if (turns >= limits.modelTurnsPerStep || transcript.isGoingInCircles()) {
      const why =
        turns >= limits.modelTurnsPerStep ? `it had used its ${String(turns)} turns` : 'it kept making the same call';
      if (assignment.isUnattended) throw lapse(`was stopped: ${why}`);
      return { finishReason: 'length', note: `The model was stopped: ${why}.`, ...(await this.submit()) };
    }
    if (
      assignment.mayEscalate &&
      transcript.own.filter(({ isMalformed }) => isMalformed).length >= malformedBeforeEscalation
    )
      throw lapse('made malformed tool calls');
    let turn = await this.nextTurn();
    const reply = await assignment.ask(turn).catch(async (error: unknown) => {
      // The server has just said that this model takes no tools, or it takes no schema.
      if (turn.schema && error instanceof OrchestratorError && error.problem.cause === 'bad_request')
        this.takesSchema = false;
      else if (!turn.tools || (await assignment.toolUse()) !== 'none') throw error;
      return assignment.ask((turn = await this.nextTurn()));
    });
    const { text, toolCalls, finishReason, promptTokens, completionTokens } = reply;
    if (finishReason === 'stopped') return { finishReason };
    this.sawAllResults &&= reply.sawAllResults;
    await transcript.add({
      message: { role: 'assistant', content: text, ...(toolCalls && turn.tools && { tool_calls: toolCalls }) },
      ending: { finishReason, promptTokens, completionTokens },
      isPrivate: turn.shown !== undefined || (await assignment.toolUse()) === 'own',
    });
    return undefined;
  }

  private async nextTurn(): Promise<ModelTurn> {
    const { access, proposesInText, toolUse, tools, briefing, form, show } = this.assignment;
    const transcript = this.transcript.messages;
    const use = await toolUse();
    if (use === 'own') return { transcript };
    const calls = use === 'calls' && tools.length > 0;
    const mayEdit = access === 'edit' || access === 'run';
    const told = [
      calls && access !== 'none' && briefings[mayEdit ? 'edit' : 'read'],
      calls && briefing,
      (proposesInText || (!calls && mayEdit)) && briefings.inText,
    ];
    if (!calls && tools.length > 0) this.shown = undefined;
    return {
      transcript,
      tools: calls ? tools.map(({ declaration }) => declaration) : undefined,
      briefing: told.filter(Boolean).join('\n\n'),
      shown: await (this.shown ??= show(calls)),
      schema: this.takesSchema ? form?.schema : undefined,
    };
  }

  private async answerCall(): Promise<Partial<Step> | undefined> {
    const { transcript } = this;
    const call = transcript.nextCall();
    if (!call) return undefined;
    const outcome: Partial<Outcome> =
      !this.sawAllResults && call.function.name === 'write_file' && (await this.exists(call.function.arguments))
        ? {
            result:
              'Error: your context could not hold all that you read, so a whole file would lose parts. Use edit_file.',
          }
        : await answerCall(call, this.assignment, {
            callId: this.callId(),
            sources: transcript.sources,
            isDecided: transcript.own.length === 0,
            onProgress: (activity) => this.show(activity),
          });
    if ('awaits' in outcome) {
      this.show(outcome.activity);
      return { finishReason: 'paused', ...outcome.awaits };
    }
    const { result: content, ...facts } = outcome as Extract<Outcome, { result: string }>;
    await transcript.add({ message: { role: 'tool', tool_call_id: call.id, content }, ...facts });
    this.show();
    return undefined;
  }

  private async readForm(form: Form, reply: ChatMessage): Promise<Partial<Step> | undefined> {
    const read = form.read(textOf(reply));
    if ('result' in read) return { finishReason: 'complete', result: JSON.stringify(read.result), note: read.outcome };
    if (
      await this.askToCorrect(
        'answer',
        read.fault,
        `That answer cannot be used. ${read.fault}\nSend all of it again, corrected.`,
      )
    )
      return undefined;
    throw lapse(`gave no usable answer in ${String(mostCorrections + 1)} tries. ${read.fault.replace(/\.$/, '')}`);
  }

  /** The model has had its say. Edits in its text count only if it made none with tools, which they would repeat. */
  private async conclude(reply: ChatMessage, finishReason: Step['finishReason']): Promise<Partial<Step> | undefined> {
    const { step, access, workspace, message, mayEscalate, tools } = this.assignment;
    const { transcript } = this;
    const text = textOf(reply);
    const mayEdit = workspace && (access === 'edit' || access === 'run') && !isDispute({ ...step, content: text });
    const usedTools = transcript.own.some(
      ({ activity }) => activity?.status === 'done' && activity.tool !== commandToolName && changesFiles(activity.tool),
    );
    const proposal =
      mayEdit && finishReason === 'complete' && !usedTools
        ? await takeProposals(text, workspace, this.callId(), this.assignment.soleFile)
        : undefined;
    if (proposal instanceof OrchestratorError) {
      const remark = `None of your changes was taken. ${proposal.message} ${proposal.problem.nextStep}\nSend them all again, corrected. If they were only an example, just say so.`;
      if (await this.askToCorrect('proposal', proposal.message, remark)) return undefined;
      if (mayEscalate) throw lapse('proposed changes that do not apply');
      return { finishReason, note: `Its changes could not be applied. ${proposal.message}` };
    }
    const wasIdle = proposal !== 'taken' && !transcript.messages.some(({ tool_calls: calls }) => calls);
    if (mayEscalate && wasIdle && tools.length > 0 && access !== 'read') throw lapse('made no tool call');
    const submitted = mayEdit ? await this.submit(proposal === 'taken') : {};
    // A model may well say that it has made a change, and have made none.
    const unmade = mayEdit && !submitted.approvalId && !usedTools && step.phase === 'single' && mayWantChanges(message);
    const note = [unmade && 'This reply proposes no change to your files.', noteOnSources(text, transcript.exchanges)]
      .filter(Boolean)
      .join('\n');
    return { finishReason, ...(note && { note }), ...submitted };
  }

  /** False once it has been asked often enough. */
  private async askToCorrect(tool: string, output: string, remark: string): Promise<boolean> {
    if (this.transcript.own.filter(({ activity }) => activity?.tool === tool).length >= mostCorrections) return false;
    await this.transcript.add({
      message: { role: 'user', content: remark },
      activity: { tool, subject: '', status: 'failed', output },
    });
    this.show();
    return true;
  }

  private async submit(tookProposals = false): Promise<Partial<Step>> {
    const { step, access, workspace, offersChanges, request, toolUse } = this.assignment;
    if (!workspace || !offersChanges || access === 'read') return {};
    const called = this.transcript.messages.some(({ tool_calls: calls }) =>
      calls?.some((call) => changesFiles(call.function.name)),
    );
    return tookProposals || called || (await toolUse()) === 'own' ? submitChanges(step, workspace, request) : {};
  }

  private callId(): string {
    return `${authorOf(this.assignment.step)} ${String(this.transcript.exchanges.length)}`;
  }

  private async exists(written: string): Promise<boolean> {
    const [, path = ''] = /"(?:file_)?path"\s*:\s*"([^"]*)"/.exec(written) ?? [];
    return Boolean((await this.assignment.workspace?.list({ path, limit: 1 }).catch(() => undefined))?.paths.length);
  }

  /** After a crash, what had been committed is shown again. */
  private restore(): void {
    const said = this.transcript.own.flatMap(({ message }) => (message.role === 'assistant' && textOf(message)) || []);
    if (said.length > 0) this.live.append('content', said.join('\n\n'));
    if (this.transcript.own.length > 0) this.show();
  }

  private show(current?: Activity): void {
    const done = this.transcript.own.flatMap(({ activity }) => activity ?? []);
    this.live.showActivity(current ? [...done, current] : done);
  }
}
