import Docker from 'dockerode';
import { readText } from './kernel-files.ts';
import { nvidiaSmiArguments } from './nvidia.ts';
import { probeTimeoutMs, type ToolOutput } from './probe.ts';

/** On the host's network the hostname is not the container's id, but the files that the engine mounts still name it. */
export function findOwnContainerId(mountInfo: string): string | undefined {
  return /\/([0-9a-f]{64})\/(?:userdata\/)?(?:hostname|hosts|resolv\.conf) /.exec(mountInfo)?.[1];
}

/** NVIDIA's container toolkit puts nvidia-smi into any container that asks for a GPU, so our own image will do. */
export function siblingRunner(root: string, timeoutMs = probeTimeoutMs): () => Promise<ToolOutput> {
  let image: string | undefined;
  return async () => {
    const ownId = findOwnContainerId((await readText(root, 'proc/self/mountinfo')) ?? '');
    if (!ownId) throw new Error('this container has no GPU, and could not find its own image to start one that has');
    const docker = new Docker({ timeout: timeoutMs });
    const name = `orchestrator-gpu-probe-${ownId.slice(0, 12)}`;
    const remove = (): Promise<unknown> =>
      docker
        .getContainer(name)
        .remove({ force: true, v: true })
        .catch(() => undefined);
    try {
      // One may be left from a crash of ours.
      if (!image) await remove();
      image ??= (await docker.getContainer(ownId).inspect()).Image;
      const container = await docker.createContainer(specification(name, image));
      await container.start();
      const { StatusCode } = (await container.wait()) as { StatusCode: number };
      return { text: String(await container.logs({ stdout: true, stderr: true })), failed: StatusCode !== 0 };
    } catch (cause) {
      const reason = (cause as Error).message.trim();
      const advice = /device driver|CDI/.test(reason) ? '. Install the NVIDIA Container Toolkit' : '';
      throw new Error(`Docker did not run a container with a GPU: ${reason}${advice}`, { cause });
    } finally {
      await remove();
    }
  };
}

function specification(name: string, image: string): Docker.ContainerCreateOptions {
  return {
    name,
    Image: image,
    Entrypoint: ['nvidia-smi'],
    Cmd: nvidiaSmiArguments,
    Env: ['NVIDIA_DRIVER_CAPABILITIES=utility'],
    // Without a terminal, Docker puts a binary header before each line of the log.
    Tty: true,
    HostConfig: {
      DeviceRequests: [{ Driver: 'nvidia', Count: -1, Capabilities: [['gpu']] }],
      NetworkMode: 'none',
      ReadonlyRootfs: true,
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges:true'],
      // The daemon's default may be a log that cannot be read back.
      LogConfig: { Type: 'json-file', Config: {} },
    },
  };
}
