import { describe, expect, test } from '@jest/globals';
import type { Fit, Model, Vendor } from '@orchestrator/proto';
import { recipes } from '../drivers/recipes.ts';
import { containerSpec } from './container-spec.ts';

function specFor(engine: 'llamacpp' | 'ollama' | 'vllm', vendor: Vendor | undefined) {
  const card = {
    index: 1,
    ordinal: 1,
    name: '',
    deviceId: vendor === 'nvidia' ? 'GPU-b' : '1',
    vramMiB: 1,
    freeMiB: 1,
    unified: false,
    vramEstimated: false,
  };
  const cards = vendor ? [{ ...card, vendor }] : [];
  const image = recipes[engine].image!(vendor);
  const ownNetwork = recipes[engine].needsOwnNetwork;
  const setting = {
    cards,
    image,
    port: 8001,
    apiKey: 'key',
    bind: ownNetwork ? '0.0.0.0' : '127.0.0.1',
    metadata: undefined,
  };
  const { args, env, ...rest } = recipes[engine].command({
    ...setting,
    serving: { backend: 'b', engine, model: 'm' },
    weights: { dest: '/store/m' } as Model,
    fit: { contextTokens: 4096, memoryShare: 0.3 } as Fit,
  });
  return containerSpec('stack', 'b', {
    engine,
    args,
    env,
    cards,
    container: { ...rest, image, weightsDir: '/store/m', publishedPort: ownNetwork && 8001 },
  });
}

describe.each([
  ['llamacpp', /llama\.cpp:server-cuda$/, /server-rocm$/, /server-intel$/],
  ['ollama', /ollama:latest$/, /ollama:rocm$/, /ollama:latest$/],
  ['vllm', /vllm-openai:/, /vllm-openai-rocm:/, /^intel\/llm-scaler-vllm:/],
] as const)('%s', (engine, nvidia, amd, intel) => {
  const devicesOf = (vendor: Vendor | undefined) => {
    const { Image, Env, HostConfig } = specFor(engine, vendor);
    const paths = HostConfig?.Devices as { PathOnHost: string }[] | undefined;
    return [
      Image,
      HostConfig?.DeviceRequests,
      paths?.map(({ PathOnHost }) => PathOnHost),
      Env?.filter((entry) => /VISIBLE|AFFINITY/.test(entry)),
    ];
  };

  test("asks for each vendor's card, and for none on a CPU", () => {
    expect(devicesOf('nvidia')).toEqual([
      expect.stringMatching(nvidia),
      [{ DeviceIDs: ['GPU-b'], Capabilities: [['gpu']] }],
      undefined,
      [],
    ]);
    expect(devicesOf('amd')).toEqual([
      expect.stringMatching(amd),
      undefined,
      ['/dev/kfd', '/dev/dri'],
      ['HIP_VISIBLE_DEVICES=1'],
    ]);
    expect(devicesOf('intel')).toEqual([expect.stringMatching(intel), undefined, ['/dev/dri'], ['ZE_AFFINITY_MASK=1']]);
    expect(devicesOf(undefined).slice(1)).toEqual([undefined, undefined, []]);
  });

  test.each(['nvidia', 'amd', 'intel'] as const)(
    'on %s is unprivileged, reachable on loopback only, and cannot write the weights',
    (vendor) => {
      const spec = specFor(engine, vendor);
      expect(JSON.stringify(spec)).not.toMatch(/Privileged|IpcMode|trust-remote-code/);
      expect(spec.HostConfig?.Mounts?.filter(({ Type, ReadOnly }) => Type === 'bind' && !ReadOnly)).toEqual([]);
      if (engine === 'vllm')
        expect(spec.HostConfig).toMatchObject({
          NetworkMode: 'bridge',
          PortBindings: { '8001/tcp': [{ HostIp: '127.0.0.1', HostPort: '8001' }] },
        });
      else expect([...spec.Cmd!, ...spec.Env!].join(' ')).toMatch(/(--host |OLLAMA_HOST=)127\.0\.0\.1/);
    },
  );
});
