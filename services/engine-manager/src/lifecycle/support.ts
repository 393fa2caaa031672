import { type EngineKind, engineTitles, type Hardware, type Runtime, type Support } from '@orchestrator/proto';
import { howToStartHost } from '../runners/host-runner.ts';

/** What this computer has for one engine. */
export interface Findings {
  hardware: Pick<Hardware, 'gpus'>;
  /** Whether the spawner answers. */
  onHost: boolean;
  installed: boolean;
  docker: boolean;
  /** The one that it would run in, and whether Docker has it. */
  image: string | undefined;
  hasImage: boolean;
}

const howToInstall: Partial<Record<EngineKind, string>> = {
  vllm: 'Install the vLLM build for your GPU, or Docker.',
  lateinfer:
    'Build it from a Late checkout (`npm run infer:build` in ours), or name it in AGENT_ORCHESTRATOR_LATE_INFER.',
};

/** How an engine would run: as a program that is there, an image that is there, a fetched build, or a pulled image. */
export function chooseRuntime(
  engine: EngineKind,
  found: Findings,
  wanted: Runtime | undefined,
): Omit<Support, 'engine' | 'models'> {
  const title = engineTitles[engine];
  const vendor = found.hardware.gpus[0]?.vendor;
  const no = (note: string): Omit<Support, 'engine' | 'models'> => ({ usable: false, note });
  if (engine === 'lmstudio') return no('LM Studio does not answer. Start its server, in version 0.4 or later.');
  if (engine === 'vllm' && (!vendor || vendor === 'apple'))
    return no('vLLM needs an NVIDIA, AMD or Intel GPU, and none was found.');
  if (engine === 'lateinfer' && vendor === 'amd') return no('late-infer cannot serve on an AMD GPU.');

  const { image } = found;
  const host = found.onHost && wanted !== 'docker';
  const docker = found.docker && image !== undefined && wanted !== 'host';
  if (host && found.installed) return { usable: true, runtime: 'host', note: `${title} is installed.` };
  if (docker && found.hasImage)
    return { usable: true, runtime: 'docker', image, note: `It runs in a container of ${image}.` };
  if (host && !howToInstall[engine])
    return {
      usable: true,
      runtime: 'host',
      fetches: 'build',
      note: `${title} is not installed. Its first start fetches the official build.`,
    };
  if (docker)
    return { usable: true, runtime: 'docker', image, fetches: 'image', note: `Its first start pulls ${image}.` };
  if (wanted === 'docker')
    return no(
      image ? 'Docker does not answer. Start it, and check that your user may use it.' : `${title} has no image.`,
    );
  return no(
    found.onHost
      ? `${title} is not installed. ${howToInstall[engine] ?? ''}`
      : `${title} has to run on the host. ${howToStartHost}`,
  );
}
