import { derivedId } from '@orchestrator/common';
import { type ActionOf, OrchestratorError } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';
import type { RequestApproval } from './permits.ts';
import { proposalsIn } from './proposals.ts';
import type { Workspace } from './workspace.ts';

/** Puts the edits that a reply holds into the change set, all or none. Resolves with the reason if they do not apply. */
export async function takeProposals(
  reply: string,
  workspace: Workspace,
  callId: string,
  soleFile?: string,
): Promise<'taken' | 'none' | OrchestratorError> {
  try {
    const edits = proposalsIn(reply);
    // Small models answer with a bare code block. It may be only part of a file, so it never replaces one of the user's.
    const content = soleFile && edits.length === 0 ? /^```.*\n([^]*?)^```/m.exec(reply)?.[1] : undefined;
    if (soleFile && content && (await workspace.isNew(soleFile)))
      edits.push({ kind: 'write', path: soleFile, content });
    if (edits.length > 0) await workspace.edit(edits, callId);
    return edits.length > 0 ? 'taken' : 'none';
  } catch (error) {
    if (error instanceof OrchestratorError && !error.problem.retryable) return error;
    throw error;
  }
}

export async function submitChanges(
  { runId, position }: Step,
  { changeSet }: Workspace,
  request: RequestApproval,
  { warning, ...terms }: Pick<ActionOf<'changes'>, 'revisable' | 'trail'> & { warning?: string | undefined } = {},
): Promise<Partial<Step>> {
  const approvalId = derivedId(runId, String(position), 'changes');
  const { summary } = await request(approvalId, { kind: 'changes', changeSet, ...terms }, warning);
  return summary ? { approvalId, request: summary } : {};
}
