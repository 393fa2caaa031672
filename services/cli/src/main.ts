import { dirname } from 'node:path';
import { Layout } from '@orchestrator/common/disk';
import { OrchestratorError, product, serviceNames } from '@orchestrator/proto';
import { Argument, Command, Option } from 'commander';
import { addAccessCommands } from './access.ts';
import type { ApproveOptions } from './approvals.ts';
import type { BridgeOptions } from './bridge/bridge.ts';
import { becomeOwnerOf } from './container/privileges.ts';
import { addModelCommands } from './models/commands.ts';
import { addRunCommands } from './runs/commands.ts';
import { addSetupCommands } from './set-up/commands.ts';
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

program
  .command('approvals')
  .description('list what waits for Approve, or show one with its diff')
  .argument('[id]', 'its first characters are enough')
  .option('--all', 'also list those that are decided')
  .action(async (id: string | undefined, { all = false }: { all?: boolean }) => {
    const { listApprovals, showApproval } = await import('./approvals.ts');
    await (id === undefined ? listApprovals(setup(), all) : showApproval(setup(), id));
  });
program
  .command('approve')
  .description('carry out a request')
  .argument('<id>')
  .option('--leave-out <paths...>', 'files not to write')
  .option('--for-rest-of-run', 'also allow repeats of this sandboxed, offline command')
  .option('--confirm-unsandboxed', 'run a command directly on this computer')
  .action(async (id: string, options: ApproveOptions) =>
    (await import('./approvals.ts')).approve(setup(), id, options),
  );
program
  .command('reject')
  .description('refuse a request; with a comment, the model tries again')
  .argument('<id>')
  .argument('[comment...]')
  .action(async (id: string, words: string[]) => (await import('./approvals.ts')).reject(setup(), id, words.join(' ')));
program
  .command('undo')
  .description('put back the files that an approval changed')
  .argument('[id]', 'by default, the last that was applied')
  .action(async (id: string | undefined) => (await import('./approvals.ts')).undo(setup(), id));

addRunCommands(program, setup);
addSetupCommands(program, setup);
addSettingsCommands(program, setup);
addModelCommands(program, setup);
addAccessCommands(program, setup);
addUpkeepCommands(program, setup);

const keys = program.command('keys').description('manage the keys that other apps use');
keys
  .command('list', { isDefault: true })
  .description('list the keys and their last use')
  .action(async () => (await import('./keys.ts')).listKeys(setup()));
keys
  .command('create')
  .description('make a key and print it, once')
  .argument('<name>')
  .option('--asks-itself', 'the app asks its user, so it may grant folders and decide its own approvals')
  .action(async (name: string, { asksItself = false }: { asksItself?: boolean }) =>
    (await import('./keys.ts')).createKey(setup(), name, asksItself),
  );
keys
  .command('revoke')
  .description('end a key for good')
  .argument('<name>')
  .action(async (name: string) => (await import('./keys.ts')).revokeKey(setup(), name));

const container = program.command('container').description('entry points of docker-compose.yml');
const part = new Argument('<part>').choices(['nats', ...serviceNames]);
type Part = 'nats' | (typeof serviceNames)[number];
function setupAsUser(name: Part): Setup {
  const layout = new Layout(import.meta.dirname, process.env);
  becomeOwnerOf(name === 'gateway' ? layout.stateDir : layout.serviceDir(name));
  return setup();
}
container.command('init').action(async () => (await import('./container/init.ts')).init(setup()));
container
  .command('run')
  .addArgument(part)
  .action(async (name: Part) => (await import('./container/run.ts')).run(setupAsUser(name), name));
container
  .command('health')
  .addArgument(part)
  .action(async (name: Part) => (await import('./container/health.ts')).health(setupAsUser(name), name));

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof OrchestratorError ? `${error.message}\n${error.problem.nextStep}` : error);
  process.exit(1);
}
