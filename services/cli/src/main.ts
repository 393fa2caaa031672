import { dirname } from 'node:path';
import { OrchestratorError, product } from '@orchestrator/proto';
import { Command, Option } from 'commander';
import { addAccessCommands } from './access/commands.ts';
import { addKeyCommands } from './access/key-commands.ts';
import { addApprovalCommands } from './approvals/commands.ts';
import type { BridgeOptions } from './bridge/bridge.ts';
import { addContainerCommands } from './container/commands.ts';
import { addModelCommands } from './models/commands.ts';
import { addRunCommands } from './runs/commands.ts';
import { addSetupCommands } from './doctor/commands.ts';
import { addSettingsCommands } from './settings/commands.ts';
import { readSetup, type Setup } from './setup.ts';
import { addUpkeepCommands } from './upkeep/commands.ts';
import { handOver } from './upkeep/update/versions.ts';

// The SQLite driver crashes the process on an older Node, with no message.
if (Number.parseInt(process.versions.node) < 24) {
  console.error(
    `This is Node ${process.version}. Use \`agent-orchestrator\`, or \`npm run cli\` in a checkout: they bring their own Node 24.`,
  );
  process.exit(1);
}

// A stack that a command has started for itself stays of that command's version.
if (!process.send) handOver(dirname(import.meta.dirname));

const setup = (): Setup => readSetup(import.meta.dirname);
const program = new Command(product.name)
  .description('A local-first control plane for AI models')
  .version(product.version)
  .enablePositionalOptions();

// Each command loads only its own code, so that `stop` and health checks are quick.
program
  .command('start')
  .description('run the bus and all five services, until Ctrl-C')
  .option('--mcp-only', 'serve MCP on its own port, without the GUI')
  .action(async ({ mcpOnly }: { mcpOnly?: true }) =>
    (await import('./launcher/start.ts')).start(readSetup(import.meta.dirname, mcpOnly)),
  );
program
  .command('stop')
  .description('stop the stack that `start` is running')
  .action(async () => (await import('./launcher/stop.ts')).stop(setup()));
program
  .command('call')
  .description('call an operation as the owner and print its result; with none, list them')
  .argument('[operation]', 'such as chat_send')
  .argument('[arguments]', 'a JSON object', '{}')
  .action(async (name: string | undefined, json: string) => (await import('./call.ts')).call(setup(), name, json));

program
  .command('mcp')
  .description('serve MCP on standard input and output, starting the stack if none runs')
  .option('--key <key>', 'a client key, or set AGENT_ORCHESTRATOR_KEY; without one the caller is a guest')
  .option('--url <url>', 'the /mcp of another stack')
  .addOption(new Option('--tools <set>', 'which tools to offer').choices(['all', 'core']))
  .action(async (options: BridgeOptions) => (await import('./bridge/bridge.ts')).bridge(setup(), options));

addApprovalCommands(program, setup);
addRunCommands(program, setup);
addSetupCommands(program, setup);
addSettingsCommands(program, setup);
addModelCommands(program, setup);
addAccessCommands(program, setup);
addUpkeepCommands(program, setup);
addKeyCommands(program, setup);
addContainerCommands(program, setup, import.meta.dirname);

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof OrchestratorError ? `${error.message}\n${error.problem.nextStep}` : error);
  process.exit(1);
}
