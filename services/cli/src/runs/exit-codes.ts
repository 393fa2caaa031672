import { isUnderWay, type Problem, type Run } from '@orchestrator/proto';

export const exitCodes = {
  success: 0,
  failed: 1,
  usage: 2,
  waiting: 3,
  cancelled: 4,
  noStack: 5,
  underWay: 6,
  interrupted: 130,
} as const;

/** A run that has finished still waits while its changes do. */
export function exitCodeOfRun(run: Run): number {
  if (isUnderWay(run)) return exitCodes.underWay;
  if (run.status === 'error') return exitCodes.failed;
  if (run.status === 'cancelled') return exitCodes.cancelled;
  return run.status === 'waiting' || run.approvalRequired ? exitCodes.waiting : exitCodes.success;
}

export function exitCodeOfProblem({ code }: Problem): number {
  return ['invalid_input', 'not_found', 'too_large'].includes(code) ? exitCodes.usage : exitCodes.failed;
}
