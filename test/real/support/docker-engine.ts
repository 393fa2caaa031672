import { execFile } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { Program } from '../../support/program.ts';
import { scratchFolder } from '../../support/stack.ts';
import { findTool, toolPath } from './find-tool.ts';

export const run = promisify(execFile);

/** A Docker engine with a socket and folders of its own. It has host networking only, and leaves the firewall alone. */
export async function startDockerEngine() {
  const folder = scratchFolder('docker');
  const name = basename(folder);
  const socket = join(folder, 'docker.sock');
  const env = {
    PATH: toolPath,
    DOCKER_HOST: `unix://${socket}`,
    DOCKER_CONFIG: join(folder, 'cli'),
    DOCKER_BUILDKIT: '0',
  };
  mkdirSync(join(env.DOCKER_CONFIG, 'cli-plugins'), { recursive: true });
  symlinkSync(findTool('docker-compose')!, join(env.DOCKER_CONFIG, 'cli-plugins', 'docker-compose'));

  // Version 20 would write a key into /etc/docker; later ones refuse the setting that moves it.
  const { stdout: version } = await run(findTool('dockerd')!, ['--version']);
  const config = {
    ...(version.includes('version 20.') && { 'deprecated-key-path': join(folder, 'key.json') }),
    hosts: [env.DOCKER_HOST],
    'data-root': join(folder, 'data'),
    'exec-root': join(folder, 'exec'),
    pidfile: join(folder, 'pid'),
    'containerd-namespace': name,
    'cgroup-parent': name,
    'exec-opts': ['native.cgroupdriver=cgroupfs'],
    bridge: 'none',
    iptables: false,
    ip6tables: false,
    'ip-forward': false,
    'ip-masq': false,
  };
  writeFileSync(join(folder, 'daemon.json'), JSON.stringify(config));
  const daemon = new Program(findTool('dockerd')!, ['--config-file', join(folder, 'daemon.json')], { env });
  await daemon.prints(/API listen on/);

  return {
    folder,
    socket,
    env,
    docker: async (...args: string[]) => (await run('docker', args, { env })).stdout.trim(),
    async stop() {
      process.kill(daemon.pid, 'SIGTERM');
      await daemon.exited;
      await run('umount', [join(folder, 'exec', 'netns', 'default')]).catch(() => undefined);
      await run('find', ['/sys/fs/cgroup', '-type', 'd', '-name', name, '-delete']).catch(() => undefined);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type DockerEngine = Awaited<ReturnType<typeof startDockerEngine>>;
