import { chownSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { stringify } from 'yaml';
import { Doors } from '../../support/doors.ts';
import { repository, scratchFolder, Stack, type StackOptions } from '../../support/stack.ts';
import { importBaseImage } from './base-image.ts';
import { run, startDockerEngine } from './docker-engine.ts';

/** Who owns the checkout. */
export const user = 1234;

/** A Docker engine of its own, with a base image. */
export async function startComposeHost(teardown: AsyncDisposableStack) {
  // A first start fetches the nats-server that goes into the base image.
  await (await Stack.start()).dispose();
  const engine = teardown.adopt(await startDockerEngine(), (started) => started.stop());
  return { engine, image: await importBaseImage(engine), teardown };
}

export async function composeUp(
  { engine, image, teardown }: Awaited<ReturnType<typeof startComposeHost>>,
  project: string,
  { backends }: StackOptions,
) {
  const home = teardown.adopt(scratchFolder('compose'), (folder) => rmSync(folder, { recursive: true }));
  chownSync(home, user, user);
  writeFileSync(join(home, 'agents.config.yaml'), stringify({ backends, sandbox: { image } }));
  chownSync(join(home, 'agents.config.yaml'), user, user);
  const port = await getPort({ host: '127.0.0.1' });
  const env = {
    ...engine.env,
    NODE_IMAGE: image,
    NATS_IMAGE: image,
    DOCKER_SOCKET: engine.socket,
    AGENT_ORCHESTRATOR_HOME: home,
    AGENT_ORCHESTRATOR_STATE_DIR: join(home, '.orchestrator'),
    AGENT_ORCHESTRATOR_GUI_PORT: String(port),
    AGENT_ORCHESTRATOR_DISCOVERY: 'off',
    WORKSPACE_ROOT: join(home, 'workspace'),
    XDG_CONFIG_HOME: join(home, '.config'),
  };
  Object.assign(process.env, engine.env, {
    TESTCONTAINERS_RYUK_DISABLED: 'true',
    TESTCONTAINERS_HOST_OVERRIDE: '127.0.0.1',
  });
  const { DockerComposeEnvironment, Wait } = await import('testcontainers');
  const environment = await new DockerComposeEnvironment(repository, 'docker-compose.yml')
    .withProjectName(project)
    .withEnvironment(env)
    .withDefaultWaitStrategy(Wait.forHealthCheck())
    .withStartupTimeout(120_000)
    .withWaitStrategy('init-1', Wait.forOneShotStartup())
    .up();
  teardown.defer(async () => {
    await environment.down();
  });
  const compose = async (...args: string[]) =>
    (await run('docker', ['compose', '-p', project, ...args], { cwd: repository, env })).stdout.trim();
  const [, token] = /\?token=(\S+)/.exec(await compose('logs', 'gateway'))!;
  const stack: Doors = new (class extends Doors {
    token = token!;
  })(port);
  teardown.defer(() => stack.closeDoors());
  return { engine, home, env, stack, compose };
}
