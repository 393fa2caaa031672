import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Docker from 'dockerode';

/** Docker's socket, or else that of a rootless Podman. */
export function connect(timeout?: number): Docker {
  const podman = join(process.env.XDG_RUNTIME_DIR ?? '/run', 'podman', 'podman.sock');
  const usesPodman = !process.env.DOCKER_HOST && !existsSync('/var/run/docker.sock') && existsSync(podman);
  return new Docker({ timeout, ...(usesPodman && { socketPath: podman }) });
}

const succeeds = (request: Promise<unknown>): Promise<boolean> =>
  request.then(
    () => true,
    () => false,
  );

export function dockerAnswers(): Promise<boolean> {
  return succeeds(connect(3000).ping());
}

export function hasImage(image: string): Promise<boolean> {
  return succeeds(connect(3000).getImage(image).inspect());
}

export function isMissing(error: unknown): boolean {
  return (error as { statusCode?: number }).statusCode === 404;
}

interface PullEvent {
  id?: string;
  status?: string;
  error?: string;
  progressDetail?: { current?: number };
}

export async function pullImage(image: string, signal: AbortSignal, onBytes?: (bytes: number) => void): Promise<void> {
  const docker = connect();
  // Without a tag, the API pulls every tag.
  const stream = await docker.pull(/[:@][^/]+$/.test(image) ? image : `${image}:latest`, { abortSignal: signal });
  const layers = new Map<string | undefined, number>();
  const onEvent = ({ id, status, progressDetail }: PullEvent): void => {
    if (status !== 'Downloading') return;
    layers.set(id, progressDetail?.current ?? 0);
    onBytes?.(layers.values().reduce((sum, bytes) => sum + bytes));
  };
  const events = await promisify((done: (error: Error | null, all: PullEvent[]) => void) =>
    docker.modem.followProgress(stream, done, onEvent),
  )();
  // A pull that fails midway has already answered 200.
  const failure = events.find(({ error }) => error)?.error;
  if (failure) throw new Error(failure);
}
