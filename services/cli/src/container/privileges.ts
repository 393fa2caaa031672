import { existsSync, statSync } from 'node:fs';

const dockerSocket = '/var/run/docker.sock';

/**
 * Becomes the owner of `folder`, which gives up the few capabilities that the container starts with.
 * Compose cannot do this itself: it would have to know the user before `init` has looked.
 */
export function becomeOwnerOf(folder: string): void {
  if (process.getuid?.() !== 0) return;
  const { uid, gid } = statSync(folder);
  process.setgroups?.(existsSync(dockerSocket) ? [statSync(dockerSocket).gid] : []);
  process.setgid?.(gid);
  process.setuid?.(uid);
}
