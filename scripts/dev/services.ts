import { type ChildProcess, fork, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { globSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { type OutputOptions, type Plugin, watch } from 'rolldown';
import config from '../../rolldown.config.ts';

interface Options {
  buildDir: string;
  env: NodeJS.ProcessEnv;
  print: (line: string) => void;
}

/** No module imports a schema or a migration, so rolldown would not watch them. */
const prisma: Plugin = {
  name: 'prisma',
  buildStart() {
    for (const path of globSync('services/*/prisma/{schema.prisma,migrations}')) this.addWatchFile(resolve(path));
  },
  watchChange(path) {
    if (path.endsWith('.prisma'))
      spawnSync(process.execPath, [resolve('scripts/generate-prisma.ts')], {
        cwd: dirname(dirname(path)),
        stdio: 'inherit',
      });
  },
};

/** Builds the services at every save, and restarts them after each build that works. Returns what ends all that. */
export function watchServices({ buildDir, env, print }: Options): () => Promise<void> {
  let stack: ChildProcess | undefined;

  async function stop(): Promise<void> {
    if (stack?.exitCode !== null || stack.signalCode) return;
    // It cleans up when its parent lets go, on Windows too.
    if (stack.connected) stack.disconnect();
    await once(stack, 'exit');
  }

  function start(): void {
    stack = fork(join(buildDir, 'cli.js'), ['start'], {
      env,
      execArgv: ['--enable-source-maps'],
      stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    });
    if (stack.stdout) createInterface(stack.stdout).on('line', print);
    stack.on('exit', (code) => {
      if (code) print('The services have ended. Saving a file starts them again.');
    });
  }

  const watcher = watch({
    ...config,
    output: { ...(config.output as OutputOptions), dir: buildDir, sourcemap: true },
    // A running stack loads chunks as it goes, so it ends before they are replaced.
    plugins: [{ name: 'stop', renderStart: stop }, prisma, config.plugins],
  });
  watcher.on('event', async (event) => {
    if (event.code === 'ERROR')
      print(`${event.error.message}\nMend that and save. The last build runs on, if there is one.`);
    if (event.code !== 'BUNDLE_END') return;
    print(`Built the services in ${String(event.duration)} ms.`);
    start();
    await event.result.close();
  });
  return () => watcher.close().finally(stop);
}
