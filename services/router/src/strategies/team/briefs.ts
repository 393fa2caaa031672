import type { Finding } from '@orchestrator/proto';
import type { Step } from '../../generated/client.ts';
import type { Brief, TeamPlan } from '../plan.ts';
import { paragraphs } from '../../prompts/paragraphs.ts';
import { quoted, resultOf } from '../tries.ts';
import { type Card, plannedTasks } from './board.ts';
import { type Task, taskListForm } from './task-list.ts';
import { type Verdict, verdictForm } from './verdict.ts';

/** In characters, for a model with a context of 8,000 tokens or so. */
const room = { goal: 6000, evidence: 24_000, output: 6000, summary: 1000 };

export function briefFor(plan: TeamPlan, step: Step, board: Card[]): Brief {
  const card = board.find(({ id }) => id === step.task);
  if (!card) return {};
  if (step.job === 'plan') return forPlanner(plan, card, plannedTasks(board));
  return step.job === 'code' ? forCoder(plan, card, board) : forReviewer(plan, card);
}

export function findingsInWords(findings: Finding[]): string {
  return findings.map(({ severity, file, text }) => `- ${severity}${file ? `, ${file}` : ''}: ${text}`).join('\n');
}

export function taskInWords({ id, title, files, needs }: Task): string {
  return `- ${id}: ${title} (${files.join(', ')})${needs.length > 0 ? `, after ${needs.join(', ')}` : ''}`;
}

function forPlanner({ parts, coders }: TeamPlan, { task }: Card, earlier: Task[]): Brief {
  const hasRoles = coders.length > 1;
  return {
    access: 'none',
    shows: task.description,
    form: taskListForm(
      coders.map(({ id }) => id),
      earlier,
      parts.length === 1,
    ),
    question: paragraphs(
      `Split this ${parts.length > 1 ? 'part of a plan' : 'work'} into as few tasks as it needs. Each task writes or changes one file, or a few that belong together. All work on one file is one task.`,
      quoted('work', task.description, Infinity),
      earlier.length > 0 &&
        `Earlier parts gave these tasks. Do not repeat them or their ids; new tasks may need them.\n${earlier.map(taskInWords).join('\n')}`,
      hasRoles &&
        `Give each task one of these roles:\n${coders.map(({ id, description }) => `- ${id}: ${description}`).join('\n')}`,
      `Reply with one JSON object: {"tasks": [...]}. A task has "id" (a short word), "title", "description" (all that its coder must know, names and signatures included), "files" (paths relative to the project), ${hasRoles ? '"role", ' : ''}and "needs" (the ids of the tasks that must be done first, often none).`,
    ),
  };
}

function assignment({ parts, title }: TeamPlan, { task }: Card, whose: string): string {
  return paragraphs(
    parts[0] !== task.description &&
      `A team is at work on this:\n${quoted('work', parts.length === 1 ? (parts[0] ?? '') : title, room.goal)}`,
    `${whose} task, "${task.id}":\n${quoted('task', task.description, room.goal)}`,
    task.files.length > 0 && `Its files: ${task.files.join(', ')}`,
  );
}

function forCoder(plan: TeamPlan, card: Card, board: Card[]): Brief {
  const { task, done, findings = [] } = card;
  const last = done.at(-1);
  const before = board.filter(({ id, kind }) => kind === 'work' && task.needs.includes(id));
  const others = board.filter(({ id, status }) => id !== task.id && ['pending', 'running', 'waiting'].includes(status));
  const feedback =
    last && last.job === 'test' ? quoted('output', last.content, room.output) : findingsInWords(findings);
  return {
    access: 'edit',
    soleFile: task.files.length === 1 ? task.files[0] : undefined,
    shows: [
      task.files.join(' '),
      ...before.map((need) => need.task.files.join(' ')),
      task.description,
      last && feedback,
    ].join('\n'),
    reserved: new Map(
      others.flatMap(({ id, task: { files } }) =>
        files.filter((path) => !task.files.includes(path)).map((path) => [path, id]),
      ),
    ),
    question: paragraphs(
      assignment(plan, card, 'Your'),
      before.length > 0 &&
        `Done before it:\n${before.map((need) => taskInWords({ ...need.task, needs: [] })).join('\n')}`,
      last && `The work so far is in the files, and has not passed:\n${feedback}`,
      `${last ? 'Mend that' : 'Do this task and no other'}, in full and with no placeholders. Then say in a sentence or two what you did.`,
      task.files.length === 1 && 'If you have no tools and the file is new, reply with all of it in one code block.',
    ),
  };
}

function forReviewer(plan: TeamPlan, card: Card): Brief {
  const lastOf = (job: string): Step | undefined => card.done.findLast((step) => step.job === job);
  const { findings: earlier = [] } = resultOf<Verdict>(lastOf('review'));
  return {
    access: 'none',
    form: verdictForm,
    question: paragraphs(
      assignment(plan, card, "Review one coder's"),
      quoted('changes', lastOf('inspect')?.content ?? '', room.evidence),
      `The coder says:\n${quoted('summary', lastOf('code')?.content ?? '', room.summary)}`,
      earlier.length > 0 && `Your last review found:\n${findingsInWords(earlier)}`,
      'Judge this task alone; other tasks do the rest. A finding is "major" only if the code is wrong, unsafe, or leaves part of the task undone. Anything else is "minor", and is no reason to reject.',
      'Reply with one JSON object: {"findings": [{"severity": "major" or "minor", "file": ..., "text": ...}], "verdict": "approved" or "rejected"}.',
    ),
  };
}
