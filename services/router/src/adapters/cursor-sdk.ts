import { createRequire } from 'node:module';
import { join } from 'node:path';
import { backendFailure } from '../backends/failures.ts';

// `@cursor/sdk` is proprietary and large, so the user installs it. These are the parts of it that we use.

export interface CursorFileSystem {
  list(prefix?: string): AsyncIterable<{ path: string }>;
  glob(pattern: string, dir?: string): AsyncIterable<{ path: string }>;
  stat(path: string): Promise<{ kind: 'file' | 'directory' | 'missing' }>;
  grep(query: {
    pattern: string;
    path?: string;
    glob?: string;
    caseInsensitive?: boolean;
    maxResults?: number;
  }): AsyncIterable<{ path: string; lineNumber: number; line: string }>;
  read(path: string): Promise<string | Uint8Array>;
  write(path: string, content: string | Uint8Array): Promise<void>;
  delete(path: string): Promise<void>;
}

export interface CursorResult {
  status: 'finished' | 'error' | 'cancelled';
  result?: string;
  error?: { message: string };
  git?: { branches: { repoUrl: string; branch?: string; prUrl?: string }[] };
  usage?: { inputTokens: number; outputTokens: number };
}

export interface CursorAgent {
  agentId: string;
  send(
    message: string,
    options: { onDelta(event: { update: { type: string; text?: string } }): void },
  ): Promise<{ wait(): Promise<CursorResult>; cancel(): Promise<void> }>;
  close(): void;
}

export interface CursorSdk {
  Agent: {
    create(options: object): Promise<CursorAgent>;
    resume(agentId: string, options: object): Promise<CursorAgent>;
  };
  JsonlLocalAgentStore: new (folder: string) => object;
  emptyFs(): CursorFileSystem;
  readOnlyFs(tree: CursorFileSystem): CursorFileSystem;
  PathError: new (path: string, message: string) => Error;
  FileNotFoundError: new (path: string) => Error;
  InvalidGrepPatternError: new (pattern: string) => Error;
}

const packageName = '@cursor/sdk';

/** From the router's own folder, where it survives our updates and a container can see it. Says so if it is not there. */
export function findCursorSdk(dataDir: string): () => CursorSdk {
  const require = createRequire(join(dataDir, 'package.json'));
  try {
    const file = require.resolve(packageName);
    return () => require(file) as CursorSdk;
  } catch {
    throw backendFailure(
      "Cursor's SDK is not installed.",
      `Run \`npm install --prefix "${dataDir}" ${packageName}\`. Under compose, that folder is services/router in the state folder.`,
    );
  }
}
