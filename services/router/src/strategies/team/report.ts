import type { Trail } from '@orchestrator/proto';
import type { Step } from '../../generated/client.ts';
import { endOf } from '../../runs/budget.ts';
import { authorOf } from '../../runs/lineage.ts';
import type { TeamPlan } from '../plan.ts';
import { resultOf } from '../tries.ts';
import { type Card, plannedTasks } from './board.ts';
import { findingsInWords, taskInWords } from './briefs.ts';
import type { Verdict } from './verdict.ts';

const inLine = (text: string): string => text.replaceAll(/\s+/g, ' ').replaceAll(/[\\|`*_<[]/g, '\\$&');

/** In Markdown. */
export function qualityReport({ testCommand }: TeamPlan, board: Card[]): string {
  const work = board.filter(({ kind }) => kind === 'work');
  const finished = work.filter(({ status }) => status === 'finished');
  const tests = board.find(({ kind }) => kind === 'tests')?.done.findLast(({ job }) => job === 'test');
  const rows = board
    .filter(({ kind, reworks }) => kind === 'work' || reworks)
    .map(
      ({ id, kind, title, status, reworks = 0, task }) =>
        `| ${[kind === 'tests' ? 'Fixes for the tests' : `${id}: ${title}`, task.files.join(', '), status, String(reworks)].map(inLine).join(' | ')} |`,
    );
  const failures = board.flatMap(({ id, reason }) => (reason ? `- ${inLine(`${id}: ${reason}`)}` : []));
  const remarks = board.flatMap(({ id, findings = [] }) =>
    findings
      .filter(({ severity }) => severity === 'minor')
      .map(({ file, text }) => `- ${inLine(`${file ?? id}: ${text}`)}`),
  );
  return [
    `${String(finished.length)} of ${String(work.length)} tasks finished. ${inLine(tests?.note ?? (testCommand === '' ? 'No tests were asked for.' : 'The tests were not run.'))}`,
    rows.length > 0 && ['| Task | Files | Result | Reworks |', '| --- | --- | --- | --- |', ...rows].join('\n'),
    failures.length > 0 && `### Not finished\n\n${failures.join('\n')}`,
    remarks.length > 0 && `### Minor findings\n\n${remarks.join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The plan, the tasks and the reviews are commit messages, so the branch holds no file that was not approved. */
export function trailOf({ title, parts }: TeamPlan, board: Card[], report: Step): Trail {
  const at = endOf(board[0]?.done[0] ?? report);
  const commits = board.flatMap(({ id, title: taskTitle, done }) =>
    done.flatMap((step, index) => {
      const by = `By ${step.model ?? ''} on ${step.backend ?? ''}.`;
      if (step.job === 'code') {
        const subject = `${id}: ${index === 0 ? taskTitle : 'rework'}`;
        return {
          message: `${subject}\n\n${step.content.trim().slice(0, 2000).toWellFormed()}\n\n${by}`,
          at: endOf(step),
          author: authorOf(step),
        };
      }
      const { passed, findings = [] } = resultOf<Verdict>(step);
      const message = [`Review of ${id}: ${passed ? 'approved' : 'rejected'}`, findingsInWords(findings), by]
        .filter(Boolean)
        .join('\n\n');
      return step.job === 'review' ? { message, at: endOf(step) } : [];
    }),
  );
  const slug =
    title
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.slice(0, 5)
      .join('-')
      .slice(0, 40) ?? 'plan';
  return {
    branch: `orchestrator/${slug}-${report.runId.slice(0, 8)}-${String(report.position)}`,
    commits: [
      { message: `Plan: ${title}\n\n${parts.join('').trim()}`, at },
      { message: `Tasks\n\n${plannedTasks(board).map(taskInWords).join('\n')}`, at },
      ...commits.sort((a, b) => a.at - b.at),
    ],
  };
}
