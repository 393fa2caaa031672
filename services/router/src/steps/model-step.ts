import { AgentLoop } from '../agent/agent-loop.ts';
import type { Access, Assignment } from '../agent/assignment.ts';
import { showFiles } from '../agent/briefing.ts';
import { Transcript } from '../agent/transcript.ts';
import type { Step } from '../generated/client.ts';
import { relatedFiles } from '../search/related-files.ts';
import { speakerOfStep, strategyOf } from '../strategies/index.ts';
import type { Brief, Plan, Role } from '../strategies/plan.ts';
import { commandTool } from '../tools/command.ts';
import { fileTools } from '../tools/files.ts';
import { callerOf, planOf } from '../runs/run.store.ts';
import { type Setting, StepSpeaker } from './step-speaker.ts';
import { unlessStopped } from './unless-stopped.ts';

/** Equips a step's model as its specialist and its strategy say, and has it answer. */
export async function askModel(setting: Setting): Promise<Partial<Step>> {
  const { step, steps, claimed, world, live, meter, workspace, signal } = setting;
  const plan = planOf(claimed.run);
  const { graph } = strategyOf(plan);
  const role = speakerOfStep(plan, step);
  const brief = graph?.brief(plan, step, steps) ?? {};
  const access = workspace ? accessOf(plan, step, role ?? {}, brief) : 'none';
  const speaker = new StepSpeaker(setting, { role, question: brief.question, access });
  const use = await speaker.toolUse();
  // These tools may wait for a person, which a debate and Late cannot.
  const mayWait = !plan.late && !brief.form && (step.phase === 'single' || step.phase === 'task');
  const packs = mayWait ? (role?.tools ?? []).filter((name) => name !== 'engineering') : [];
  if (!brief.form && (use === 'remote' || (access === 'none' && packs.length === 0)))
    return { ...(await speaker.answerAlone()), ...speaker.findings };

  const box = await unlessStopped(world.toolboxes.open(use === 'calls' ? packs : [], claimed, callerOf(plan)), signal);
  workspace?.reserve(brief.reserved);
  const message = brief.question ?? claimed.run.message;
  const assignment: Assignment = {
    ...setting,
    message,
    access,
    tools: [
      ...(workspace
        ? [...fileTools(workspace, access), ...(access === 'run' ? [commandTool(workspace, role?.image)] : [])]
        : []),
      ...box.tools,
    ],
    briefing: box.briefing,
    show: async (canLook) => {
      if (!workspace || (brief.shows === undefined && (canLook || access === 'none'))) return undefined;
      const related =
        brief.shows && access !== 'none'
          ? await unlessStopped(relatedFiles(world.embedder, workspace, brief.shows, speaker.terms), signal)
          : [];
      return showFiles(workspace, brief.shows ?? message, related);
    },
    form: brief.form,
    soleFile: brief.soleFile,
    proposesInText: step.phase === 'debate' && plan.strategy === 'late',
    offersChanges: !graph,
    isUnattended: plan.budget !== undefined,
    mayEscalate: role?.mayEscalate === true,
    toolUse: async () => (use === 'remote' ? 'own' : ((await speaker.toolUse()) as 'calls' | 'none' | 'own')),
    ask: (turn) => speaker.ask(turn),
  };
  const transcript = await Transcript.load(setting, step);
  for (const ending of transcript.own.flatMap((exchange) => exchange.ending ?? [])) {
    meter.beginTurn();
    meter.count(ending);
  }
  const ended = await new AgentLoop(assignment, transcript, live).run();
  const unarmed =
    packs.length > 0 &&
    (await speaker.toolUse()) !== 'calls' &&
    `${step.backend ?? ''} takes no tools, so it went without ${packs.join(' and ')}.`;
  const note = [ended.note, box.note, unarmed, speaker.findings.note].filter(Boolean).join('\n');
  return { ...ended, ...speaker.findings, ...(note && { note }) };
}

function accessOf({ late }: Plan, { phase }: Step, { tools, readOnly }: Role, brief: Brief): Access {
  if (brief.access) return brief.access;
  if (tools && !tools.includes('engineering')) return 'none';
  if (phase === 'debate' || readOnly) return 'read';
  // Late stops listening long before a person could approve a command.
  return late ? 'edit' : 'run';
}
