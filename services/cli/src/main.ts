import { Layout } from '@orchestrator/common/disk';
import { OrchestratorError, product, serviceNames } from '@orchestrator/proto';
import { Argument, Command } from 'commander';
import { becomeOwnerOf } from './container/privileges.ts';
import { readSetup, type Setup } from './setup.ts';

// The SQLite driver crashes the process on an older Node, with no message.
if (Number.parseInt(process.versions.node) < 24) {
  console.error(
    `This is Node ${process.version}. Use \`npm start\` or \`npm run cli\`, which bring their own Node 24.`,
  );
  process.exit(1);
}

const setup = (): Setup => readSetup(import.meta.dirname);
const program = new Command(product.name)
  .description('A local-first control plane for AI models')
  .version(product.version);

// Each command loads only its own code, so that `stop` and health checks are quick.
program
  .command('start')
  .description('run the bus and all five services, until Ctrl-C')
  .action(async () => (await import('./launcher/start.ts')).start(setup()));
program
  .command('stop')
  .description('stop the stack that `start` is running')
  .action(async () => (await import('./launcher/stop.ts')).stop(setup()));
program
  .command('status')
  .description('say where the stack runs; exits with 1 if it does not')
  .action(async () => {
    const { origin } = (await import('./state/stack-lock.ts')).requireStack(setup().layout);
    console.log(`${product.title} is running at ${origin}.`);
  });
program
  .command('call')
  .description('call an operation as the owner and print its result; with none, list them')
  .argument('[operation]', 'such as chat_send')
  .argument('[arguments]', 'a JSON object', '{}')
  .action(async (name: string | undefined, json: string) => (await import('./call.ts')).call(setup(), name, json));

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
