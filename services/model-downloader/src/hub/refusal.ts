import { OrchestratorError } from '@orchestrator/proto';

export interface Refusal {
  status: number;
  /** The X-Error-Code header. */
  code: string;
  /** The X-Error-Message header and the body. */
  message: string;
  hubUrl: string;
  /** Absent for a search. */
  repo: string | undefined;
  hasToken: boolean;
}

/** Tells apart the Hub's reasons for a 401, 403 or 404. None is `unauthorized`, which is about our own caller. */
export function explainRefusal({ status, code, message, hubUrl, repo, hasToken }: Refusal): OrchestratorError {
  const [page, tokens] = [`${hubUrl}/${repo ?? ''}`, `${hubUrl}/settings/tokens`];
  const what = repo ?? 'the search';
  const gated = code === 'GatedRepo' || /gated|restricted|authorized list/i.test(message);
  const forbidden = (error: string, nextStep: string): OrchestratorError =>
    new OrchestratorError('forbidden', error, nextStep);

  if (status === 404)
    return new OrchestratorError(
      'not_found',
      code === 'EntryNotFound' ? `A file of ${what} is missing on the Hub.` : `The Hub does not have ${what}.`,
      'Check the name. A private repository needs a token that may read it.',
    );
  if (!hasToken && gated)
    return forbidden(
      `${what} is gated, and no Hugging Face token is set.`,
      `Accept its licence at ${page}, then set HF_TOKEN to a token from ${tokens}.`,
    );
  // To a stranger, the Hub does not say whether a repository is missing or private.
  if (!hasToken && status === 401)
    return new OrchestratorError(
      'not_found',
      `The Hub does not have ${what}, or it is private and no Hugging Face token is set.`,
      `Check the name, or set HF_TOKEN to a token from ${tokens}.`,
    );
  if (status === 401)
    return forbidden(
      'The Hub does not accept the Hugging Face token: it is invalid or has expired.',
      `Set HF_TOKEN to a new token from ${tokens}.`,
    );
  if (/fine-grained/i.test(message))
    return forbidden(
      `The Hugging Face token lacks the right to read gated repositories, such as ${what}.`,
      `At ${tokens}, give it read access to the public gated repositories that you can access.`,
    );
  if (gated)
    return forbidden(
      `The licence of ${what} has not been accepted for the token's account, or its authors have not yet granted access.`,
      `Accept it at ${page}, then try again.`,
    );
  return forbidden(
    `${new URL(hubUrl).host} refuses access to ${what} (403).`,
    `Check that ${page} opens from this network, and that HF_ENDPOINT is right.`,
  );
}
