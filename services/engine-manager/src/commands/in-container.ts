import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { MiB, OrchestratorError } from '@orchestrator/proto';
import type Docker from 'dockerode';
import { connect, hasImage, isMissing, pullImage } from '../docker.ts';
import { type Job, plainEnvironment } from './job.ts';

const nameOf = (id: string): string => `orchestrator-command-${id}`;

/** Runs commands in containers, and keeps a note of each so that none outlives a crash of ours for long. */
export class Containers {
  constructor(private readonly notesDir: string) {
    mkdirSync(notesDir, { recursive: true });
  }

  async removeLeftovers(): Promise<void> {
    for (const id of readdirSync(this.notesDir)) await this.remove(id);
  }

  async run(job: Job, image: string): Promise<number | null> {
    const docker = connect();
    writeFileSync(join(this.notesDir, job.id), '');
    const stop = (): void => void this.remove(job.id);
    try {
      if (!(await hasImage(image))) {
        job.onOutput(`Pulling ${image}\n`);
        await pullImage(image, job.signal);
      }
      const container = await docker.createContainer(await specification(docker, job, image));
      const output = await container.attach({ stream: true, stdout: true, stderr: true });
      output.setEncoding('utf8').on('data', (text: string) => job.onOutput(text.replaceAll('\r\n', '\n')));
      job.signal.throwIfAborted();
      job.signal.addEventListener('abort', stop);
      await container.start();
      const [{ StatusCode }] = await Promise.all([
        container.wait() as Promise<{ StatusCode: number }>,
        finished(output, { writable: false }),
      ]);
      return job.signal.aborted ? null : StatusCode;
    } catch (error) {
      if (job.signal.aborted) return null;
      throw new OrchestratorError(
        'unavailable',
        `The container did not run: ${(error as Error).message.trim()}.`,
        `Check that Docker is running, and has or can pull ${image}.`,
      );
    } finally {
      job.signal.removeEventListener('abort', stop);
      await this.remove(job.id);
    }
  }

  private async remove(id: string): Promise<void> {
    const gone = await connect(10_000)
      .getContainer(nameOf(id))
      .remove({ force: true, v: true })
      .then(() => true, isMissing);
    if (gone) rmSync(join(this.notesDir, id), { force: true });
  }
}

async function specification(
  docker: Docker,
  { id, command, network, folder, root, readOnly, hidden }: Job,
  image: string,
): Promise<Docker.ContainerCreateOptions> {
  const { SecurityOptions = [] } = (await docker.info()) as { SecurityOptions?: string[] };
  // Under a rootless engine, the container's root is this user.
  const rootless = SecurityOptions.some((option) => option.includes('rootless'));
  const target = process.platform === 'win32' ? '/workspace' : root;
  return {
    name: nameOf(id),
    Image: image,
    Entrypoint: ['/bin/sh', '-c'],
    Cmd: [command],
    WorkingDir: target,
    User: rootless ? '0:0' : `${String(process.getuid?.() ?? 1000)}:${String(process.getgid?.() ?? 1000)}`,
    Env: Object.entries({ ...plainEnvironment, TERM: 'dumb' }).map(([name, value]) => `${name}=${value}`),
    // One stream, in the order written.
    Tty: true,
    HostConfig: {
      Mounts: [
        { Type: 'bind', Source: folder, Target: target },
        ...[...readOnly, ...hidden].map((path) => ({
          Type: 'bind' as const,
          Source: hidden.includes(path) ? '/dev/null' : join(root, path),
          Target: `${target}/${path.replaceAll('\\', '/')}`,
          ReadOnly: true,
        })),
      ],
      NetworkMode: network ? 'bridge' : 'none',
      ReadonlyRootfs: true,
      Tmpfs: { '/tmp': 'exec,mode=1777' },
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges:true'],
      PidsLimit: 2048,
      Memory: 8192 * MiB,
      LogConfig: { Type: 'none', Config: {} },
    },
  };
}
