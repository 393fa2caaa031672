import { operations } from '@orchestrator/proto';
import { ownerClient } from '../call.ts';
import type { Setup } from '../setup.ts';

export async function createKey({ layout }: Setup, name: string, asksItself: boolean): Promise<void> {
  const { key, mcpUrl, lanMcpUrl } = await ownerClient(layout).call(operations.create_client_key, {
    name,
    asks_itself: asksItself,
  });
  console.log(
    `  Key     ${key}\n  MCP     ${mcpUrl}\n${lanMcpUrl ? `  LAN     ${lanMcpUrl}\n` : ''}  OpenAI  ${new URL('/v1', mcpUrl).href}\n\nThe key is not shown again.`,
  );
}

export async function listKeys({ layout }: Setup): Promise<void> {
  const keys = await ownerClient(layout).call(operations.list_client_keys, {});
  const width = Math.max(...keys.map(({ name }) => name.length));
  if (keys.length === 0) console.log('There are no keys. `keys create <name>` makes one.');
  for (const { name, lastUsedAt, asksItself } of keys)
    console.log(
      `${name.padEnd(width)}  ${lastUsedAt ? `last used ${new Date(lastUsedAt).toLocaleString()}` : 'never used'}${asksItself ? ', asks you itself' : ''}`,
    );
}

export async function revokeKey({ layout }: Setup, name: string): Promise<void> {
  const revoked = await ownerClient(layout).call(operations.revoke_client_key, { name });
  console.log(`The key "${revoked.name}" no longer works.`);
}
