import {
  type Action,
  type ActionOf,
  type Approval,
  engineTitles,
  fileInWords,
  MiB,
  type PendingApproval,
  sizeInWords,
} from '@orchestrator/proto';

const filesNamed = 3;

export function countOf(paths: string[]): string {
  if (paths.length <= filesNamed) return paths.join(', ');
  return `${paths.slice(0, filesNamed).join(', ')} and ${String(paths.length - filesNamed)} more`;
}

export function summaryOf(action: Action): string {
  switch (action.kind) {
    case 'grant':
      return `Grant ${action.path}${action.shareWith === 'guests' ? ' to every guest' : ''}`;
    case 'admit':
      return `Admit ${action.address} as a guest`;
    case 'revoke':
      return `Take back the grant of ${action.path}`;
    case 'changes':
      return `Change ${countOf(action.files.map(({ path }) => path))} in ${action.changeSet.root}`;
    case 'command':
      return `Run ${action.command.length > 200 ? `${action.command.slice(0, 200).toWellFormed()}…` : action.command}`;
    case 'pull_request':
      return `Open a pull request from ${action.branch} in ${action.repoUrl}`;
    case 'tool':
      return `Call ${action.tool} on the tool server ${action.server}`;
    case 'web':
      return `${action.by === 'search' ? 'Search the web for' : 'Fetch'} ${action.text}`;
    case 'gate':
      return `${action.step}: ${action.question}`;
    case 'download':
      return `Download ${action.modelId} (${sizeInWords(action.bytes / MiB)})${action.dest.endsWith(action.hfRepo.replace('/', '--')) ? '' : ` into ${action.dest}`}`;
    case 'pull':
      return `Have Ollama pull ${action.model}`;
    case 'fetch_engine':
      return `Install ${engineTitles[action.engine]} ${action.version} (${sizeInWords(action.archives.reduce((sum, { bytes }) => sum + bytes, 0) / MiB)})`;
    case 'fetch_update':
      return `Download the update ${fileInWords(action)}`;
    case 'delete_model':
      return `Delete the weights of ${action.modelId}`;
    case 'start':
      return startInWords(action);
    case 'stop':
      return `${action.remove ? 'Remove' : 'Stop'} ${[...action.backends, ...(action.compile ? ["late-infer's compile"] : [])].join(', ')}`;
    case 'compile':
      return `Have late-infer download and compile ${action.model}`;
    case 'delete_compiled':
      return `Delete late-infer's ${action.model}`;
    case 'undo':
      return 'Undo';
  }
}

function startInWords({ serving, fetches, pullsImage, replaces }: ActionOf<'start'>): string {
  const { model, engine, contextTokens, image, trustRemoteCode } = serving;
  const how = [
    contextTokens && `with a context of ${String(contextTokens)}`,
    image && `in ${image}`,
    trustRemoteCode && 'running its own code',
  ];
  const start = [`Start ${model ? `${model} on ` : ''}${engineTitles[engine]}`, ...how].filter(Boolean).join(', ');
  return [
    ...fetches.map(summaryOf),
    pullsImage && `Pull ${pullsImage}`,
    replaces.length > 0 && `Stop ${replaces.join(', ')}`,
    start,
  ]
    .filter(Boolean)
    .join('. ');
}

export function warningOf(action: Action): string | undefined {
  if (action.kind === 'tool') return 'It acts outside the orchestrator, and cannot be undone.';
  if (action.kind === 'web')
    return 'The model wrote this after reading your files or memory. Check that it gives nothing away.';
  return hostWarningOf(action);
}

/** Undefined unless the command would run outside a sandbox. */
export function hostWarningOf(action: Action): string | undefined {
  if (action.kind !== 'command' || action.sandbox.kind !== 'none') return undefined;
  const why = action.hostWide
    ? 'This installs something for the whole computer, so it cannot be sandboxed.'
    : 'This computer has no sandbox: neither bubblewrap nor Docker works.';
  return `${why} It would run with your rights and the network, could read or change any of your files, and cannot be undone.`;
}

/** The shape that Late and other clients read on a thread. */
export function asPending({ id, action, summary, createdAt }: Approval): PendingApproval {
  return {
    id,
    status: 'pending',
    // Late looks for tool calls in it.
    summary: summary.replaceAll(/[{}]/g, ''),
    cwd: 'changeSet' in action ? action.changeSet.root : undefined,
    files: action.kind === 'changes' ? action.files.map(({ path }) => path) : [],
    commands: action.kind === 'command' ? [action.command] : [],
    applyPatch: action.kind === 'changes',
    systemWideInstall: action.kind === 'command' && action.hostWide,
    systemWideNote: hostWarningOf(action),
    createdAt,
  };
}
