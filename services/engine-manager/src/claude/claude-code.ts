import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { limits, OrchestratorError } from '@orchestrator/proto';
import { execa, type Options } from 'execa';

/** Enough to find its sign-in and reach the network. */
const inherited =
  /^(PATH|PATHEXT|HOME|USER|LOGNAME|LANG|TMPDIR|TEMP|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|XDG_\w+|CLAUDE_CONFIG_DIR|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS)$/i;

/** A model and nothing more: no tools, MCP servers, hooks, skills, project notes or saved session. */
const asModelOnly = [
  '--print',
  '--output-format=stream-json',
  '--verbose',
  '--include-partial-messages',
  '--tools=',
  '--strict-mcp-config',
  '--safe-mode',
  '--disable-slash-commands',
  '--no-session-persistence',
  '--system-prompt=You are given a conversation, each message between tags that name its role. Write the assistant’s next message, without tags.',
];

function cleanEnvironment(): Pick<Options, 'env' | 'extendEnv'> {
  return {
    extendEnv: false,
    env: {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name))),
      // `@path` in a prompt must not attach that file.
      CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      // The router decides what follows a failure.
      CLAUDE_CODE_MAX_RETRIES: '0',
    },
  };
}

export async function requireSignIn(command: string): Promise<void> {
  const { code, exitCode } = await execa(command, ['auth', 'status'], {
    ...cleanEnvironment(),
    cwd: tmpdir(),
    stdin: 'ignore',
    reject: false,
    timeout: 7000,
  });
  if (code) throw notRunnable(command, code);
  if (exitCode !== 0)
    throw new OrchestratorError('backend_failed', 'Claude Code is not signed in.', 'Run `claude auth login`.');
}

/** Passes on each line that it prints. The prompt goes to its input, where other users cannot see it. */
export async function runClaude(
  command: string,
  { model, prompt }: { model?: string | undefined; prompt: string },
  signal: AbortSignal,
  onLine: (line: string) => void,
): Promise<void> {
  const cwd = await mkdtemp(join(tmpdir(), 'orchestrator-claude-'));
  try {
    const child = execa(command, [...asModelOnly, ...(model ? [`--model=${model}`] : [])], {
      ...cleanEnvironment(),
      cwd,
      input: prompt,
      cancelSignal: signal,
      forceKillAfterDelay: 2000,
      buffer: { stdout: false },
      maxBuffer: limits.requestBytes,
      reject: false,
    });
    for await (const line of child) onLine(line);
    const { code, exitCode, stderr, isCanceled } = await child;
    if (isCanceled) return;
    if (code && code !== 'EPIPE') throw notRunnable(command, code);
    const complaint = stderr.trim().split('\n').at(-1)?.slice(0, 300);
    if (exitCode !== 0 && complaint) {
      throw new OrchestratorError(
        'backend_failed',
        `Claude Code failed: ${complaint}`,
        'If it does not know an option, run `claude update`.',
      );
    }
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

function notRunnable(command: string, code: string): OrchestratorError {
  return new OrchestratorError(
    'backend_failed',
    `Claude Code cannot be run as \`${command}\` (${code}).`,
    'Install it, or give its path in `command`. ',
  );
}
