import { readOwnerToken } from '@orchestrator/common/disk';
import { type AccessState, loginsInWords, operations } from '@orchestrator/proto';
import type { Command } from 'commander';
import type { Setup } from '../setup.ts';

function show(state: AccessState): void {
  const { listenHost, setBy, lanOrigin, mcpOnlyOrigin, loopbackGuests, guests, problems } = state;
  const rows = {
    Listens: `${listenHost}${setBy ? `, by ${setBy}` : ''}`,
    LAN:
      [lanOrigin && `${lanOrigin}/mcp`, mcpOnlyOrigin && `${mcpOnlyOrigin}/mcp, while \`start --mcp-only\` runs`]
        .filter(Boolean)
        .join(' and ') || 'off',
    Logins: loginsInWords(state) || 'none',
    Guests:
      [...(loopbackGuests ? ['this computer'] : []), ...guests.map(({ address }) => address)].join(', ') || 'none',
  };
  console.log([...Object.entries(rows).map(([name, value]) => `${name.padEnd(9)}${value}`), ...problems].join('\n'));
}

export function addAccessCommands(program: Command, setup: () => Setup): void {
  const connect = async (): Promise<ReturnType<typeof import('../call.ts').ownerClient>> =>
    (await import('../call.ts')).ownerClient(setup().layout);
  const access = program.command('access').description('say or change who can reach the orchestrator');
  access
    .command('show', { isDefault: true })
    .description('say where it listens, and who is admitted')
    .action(async () => show(await (await connect()).call(operations.get_access, {})));
  access
    .command('listen')
    .description('also listen on a private address, or on loopback alone')
    .argument('<host>', 'auto, an address, or loopback')
    .action(async (host: string) => show(await (await connect()).call(operations.set_listen_host, { host })));
  for (const [name, operation] of [
    ['admit', operations.admit_guest],
    ['dismiss', operations.dismiss_guest],
  ] as const)
    access
      .command(name)
      .description(operation.description.replace(/^./, (first) => first.toLowerCase()).slice(0, -1))
      .argument('<address>')
      .action(async (address: string) => show(await (await connect()).call(operation, { address })));

  program
    .command('token')
    .description("print the owner's token")
    .option('--rotate', 'replace it first, which signs everyone out')
    .action(async ({ rotate }: { rotate?: true }) => {
      if (rotate) await (await connect()).call(operations.rotate_token, {});
      console.log(readOwnerToken(setup().layout));
    });
}
