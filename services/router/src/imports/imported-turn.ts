import type { Input, Operations } from '@orchestrator/proto';
import type { Prisma } from '../generated/client.ts';
import { unwrap } from '../late/wrap.ts';
import type { Plan } from '../strategies/plan.ts';

export type ImportedTurn = Input<Operations['import_chat']>['turns'][number];
type Reply = ImportedTurn['replies'][number];
type RunRow = Omit<Prisma.RunCreateManyInput, 'id' | 'threadId' | 'turn'>;
type StepRow = Omit<Prisma.StepCreateManyInput, 'runId'>;

/** A run that has ended. Late's wrap is taken apart, as it is for a live turn. */
export function runOf({ message, createdAt, replies }: ImportedTurn): RunRow {
  const wrap = unwrap(message);
  const plan: Plan = { strategy: 'notice', text: '', late: wrap && (wrap.continues ? 'continuation' : 'question') };
  return {
    message: wrap?.operatorTurn ?? message,
    deviceOutput: wrap?.deviceOutput ?? null,
    plan: plan as unknown as Prisma.JsonObject,
    status: replies.some(({ status }) => status === 'finished') ? 'finished' : 'error',
    createdAt: new Date(createdAt),
  };
}

export function stepsOf({ replies }: ImportedTurn): StepRow[] {
  return withAnswerLast(replies).map(
    ({ speaker, label, nickname, status, phase, round, content, error, createdAt }, index) => {
      const isModel = speaker !== undefined && speaker !== 'orchestrator';
      const finished = status === 'finished';
      return {
        position: index + 1,
        phase,
        round: round ?? null,
        backend: isModel ? speaker : null,
        model: isModel ? (label ?? speaker) : null,
        nickname: nickname ?? null,
        status: finished ? 'finished' : 'error',
        content,
        error: finished ? null : (error ?? 'The reply did not finish.'),
        createdAt: new Date(createdAt),
      };
    },
  );
}

/** Later turns are told only a turn's last step. A debate that had no closer is answered by its last draft. */
function withAnswerLast(replies: Reply[]): Reply[] {
  const last = (...phases: Reply['phase'][]): Reply | undefined =>
    replies.findLast(({ status, phase }) => status === 'finished' && phases.includes(phase));
  const answer = last('single', 'synthesis') ?? last('debate');
  if (!answer) return replies;
  const later = replies.slice(replies.indexOf(answer)).filter(({ phase }) => phase === 'approval');
  return [
    ...replies.filter((reply) => reply !== answer && !later.includes(reply)),
    { ...answer, phase: answer.phase === 'debate' ? 'single' : answer.phase },
    ...later,
  ];
}
