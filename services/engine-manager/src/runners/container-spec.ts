import { MiB } from '@orchestrator/proto';
import type Docker from 'dockerode';
import { cardVariables, type Launch } from './runner.ts';

const labels = { stack: 'agent-orchestrator.stack', id: 'agent-orchestrator.engine' };

const device = (path: string): Docker.DeviceMapping => ({
  PathOnHost: path,
  PathInContainer: path,
  CgroupPermissions: 'rw',
});
const readOnly = (path: string): Docker.MountSettings => ({ Type: 'bind', Source: path, Target: path, ReadOnly: true });

export function containerName(stack: string, id: string): string {
  return `orch-${id}-${stack}`;
}

/** Never privileged. It runs as the image's user, with the one capability that opens the GPU's device files and the weights. */
export function containerSpec(
  stack: string,
  id: string,
  { engine, args, env, cards, container }: Launch & Required<Pick<Launch, 'container'>>,
): Docker.ContainerCreateOptions {
  const { image, entrypoint, weightsDir, keeps, publishedPort } = container;
  const vendor = cards[0]?.vendor;
  const port = `${String(publishedPort)}/tcp`;
  return {
    name: containerName(stack, id),
    Image: image,
    Entrypoint: entrypoint,
    Cmd: args,
    // NVIDIA's runtime shows a container only the cards that it asks for.
    Env: Object.entries({ ...(vendor !== 'nvidia' && cardVariables(cards)), ...env }).map(
      ([name, value]) => `${name}=${value}`,
    ),
    Labels: { [labels.stack]: stack, [labels.id]: id },
    Tty: true,
    // An image's own check would ask the wrong port.
    Healthcheck: { Test: ['NONE'] },
    ...(publishedPort && { ExposedPorts: { [port]: {} } }),
    HostConfig: {
      ...(publishedPort
        ? {
            NetworkMode: 'bridge',
            PortBindings: { [port]: [{ HostIp: '127.0.0.1', HostPort: String(publishedPort) }] },
          }
        : { NetworkMode: 'host' }),
      ...(vendor === 'nvidia' && {
        DeviceRequests: [{ DeviceIDs: cards.map(({ deviceId }) => deviceId), Capabilities: [['gpu']] }],
      }),
      ...(vendor === 'amd' && { Devices: [device('/dev/kfd'), device('/dev/dri')] }),
      ...(vendor === 'intel' && { Devices: [device('/dev/dri')] }),
      Mounts: [
        ...(weightsDir ? [readOnly(weightsDir)] : []),
        // oneCCL finds the other cards through it.
        ...(vendor === 'intel' && cards.length > 1 ? [readOnly('/dev/dri/by-path')] : []),
        ...(keeps ? [{ Type: 'volume' as const, Source: `orch-${engine}-${stack}`, Target: keeps }] : []),
      ],
      // For PyTorch's workers, in place of the host's IPC namespace. Only what is used counts.
      ShmSize: 16_384 * MiB,
      CapDrop: ['ALL'],
      CapAdd: ['DAC_OVERRIDE'],
      SecurityOpt: ['no-new-privileges:true'],
      LogConfig: { Type: 'json-file', Config: { 'max-size': '16m' } },
    },
  };
}
