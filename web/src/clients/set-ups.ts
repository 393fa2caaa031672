export interface Paste {
  /** Where it goes. Backticks mark code. */
  instruction: string;
  label: string;
  text: string;
}

const server = 'orchestrator';

/** What each app needs to reach the orchestrator at `origin` with `key`. */
export const setUps = {
  Late: (origin, key) => [
    {
      instruction: "Set Late's agent to MCP, and give it this address. It holds the key.",
      label: 'MCP URL',
      text: `${origin}/mcp/${key}`,
    },
  ],
  'Claude Code': (origin, key) => [
    {
      instruction: 'Run this in a terminal. `/mcp` in Claude Code then shows the connection.',
      label: 'command',
      // The header comes last, since that option takes every word after it.
      text: `claude mcp add --transport http --scope user ${server} "${origin}/mcp" --header "Authorization: Bearer ${key}"`,
    },
  ],
  Cursor: (origin, key) => [
    {
      instruction: 'Save this as `~/.cursor/mcp.json`, or add the entry to the servers that are there.',
      label: 'mcp.json',
      text: JSON.stringify(
        { mcpServers: { [server]: { url: `${origin}/mcp`, headers: { Authorization: `Bearer ${key}` } } } },
        null,
        2,
      ),
    },
  ],
  'OpenAI client': (origin, key) => [
    {
      instruction: 'Give the app this base URL and the key. The model is `auto`, `debate`, a backend or a specialist.',
      label: 'base URL',
      text: `${origin}/v1`,
    },
    {
      instruction: "OpenAI's own libraries read both from the environment.",
      label: 'variables',
      text: `export OPENAI_BASE_URL="${origin}/v1"\nexport OPENAI_API_KEY="${key}"`,
    },
  ],
} satisfies Record<string, (origin: string, key: string) => Paste[]>;

export type AppName = keyof typeof setUps;

export const appNames = Object.keys(setUps) as AppName[];

/** A key is often named after its app. */
export function likelyApp(keyName: string): AppName {
  return appNames.find((app) => new RegExp(`\\b${app.replace(/ .*/, '')}\\b`, 'i').test(keyName)) ?? 'Late';
}
