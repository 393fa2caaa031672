import { derivedId } from '@orchestrator/common';
import {
  type approvalProcedures,
  type Arguments,
  OrchestratorError,
  type Output,
  type RunAction,
  type Settlement,
  type Ticket,
} from '@orchestrator/proto';

export type RequestApproval = (
  id: string,
  wanted: Arguments<typeof approvalProcedures.request>['wanted'],
  warning?: string,
) => Promise<Output<typeof approvalProcedures.request>>;

/** What a decision gave the step that goes on after it. */
export type Resume = Pick<Settlement, 'reply' | 'permit'>;

export interface Awaits {
  awaits: { approvalId: string; request: string };
}

/** Does an action once it is approved. `refused` holds the user's words for the model. */
export type Permitted = <Action extends RunAction, Result>(
  wanted: Action,
  act: (action: Action, ticket: Ticket) => Promise<Result>,
) => Promise<Result | Awaits | { refused: string }>;

/** For one call. `decision` is given for the call that the step was opened to finish. */
export function permitsFor(request: RequestApproval, callId: string, decision: Resume | undefined): Permitted {
  return async (wanted, act) => {
    if (decision?.reply && !decision.permit) return { refused: decision.reply };
    const permit = decision?.permit?.action.kind === wanted.kind ? decision.permit : undefined;
    const action = (permit?.action ?? wanted) as typeof wanted;
    let approvalId = derivedId(callId);
    let answer = permit ? { ticket: permit.ticket, summary: '' } : await request(approvalId, action);
    while (answer.ticket) {
      try {
        return await act(action, answer.ticket);
      } catch (error) {
        if (!(error instanceof OrchestratorError) || error.problem.cause !== 'ticket_unusable') throw error;
        // Its ticket was spent before a crash, or has expired. If it may have had an effect, the user decides again.
        const harmless = action.kind === 'command' && action.keepsNothing && !action.network;
        approvalId = derivedId(answer.ticket.id, 'again');
        answer = await request(approvalId, action, harmless ? undefined : error.message);
      }
    }
    return { awaits: { approvalId, request: answer.summary ?? '' } };
  };
}
