import type { ActionOf, Vendor } from '@orchestrator/proto';

export type Engine = ActionOf<'fetch_engine'>['engine'];

export interface Machine {
  platform: NodeJS.Platform;
  arch: string;
  vendor: Vendor | undefined;
}

/** The archives of a release that make up the engine for a machine. None if it has no such build. */
export function chooseAssets(engine: Engine, names: string[], machine: Machine): string[] {
  return engine === 'ollama' ? ollamaAssets(names, machine) : llamaCppAssets(names, machine);
}

/** The main archive runs on the CPU, CUDA and Vulkan. ROCm is an addition to it. */
function ollamaAssets(names: string[], { platform, arch, vendor }: Machine): string[] {
  const system = `${platform === 'win32' ? 'windows' : platform}-${arch === 'x64' ? 'amd64' : arch}`;
  const stem = platform === 'darwin' ? 'ollama-darwin' : `ollama-${system}`;
  const find = (name: string): string[] =>
    ['.tar.zst', '.tgz', '.zip']
      .map((extension) => name + extension)
      .filter((each) => names.includes(each))
      .slice(0, 1);
  const main = find(stem);
  return main.length > 0 && vendor === 'amd' ? [...main, ...find(`${stem}-rocm`)] : main;
}

/** AMD and Intel get Vulkan, which needs only the driver, where the ROCm and SYCL builds need a toolkit. */
function llamaCppAssets(names: string[], { platform, arch, vendor }: Machine): string[] {
  const system = { linux: 'ubuntu', darwin: 'macos', win32: 'win' }[platform as string];
  if (!system) return [];
  const matching = (prefix: string, backend: string): string[] => {
    const pattern = new RegExp(`^${prefix}(-[^-]+)?-bin-${system}-${backend}${arch}\\.(tar\\.gz|zip)$`);
    return names.filter((name) => pattern.test(name)).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  };
  // The oldest CUDA runs on the most drivers and cards. Its runtime is a second archive.
  const [cuda] = vendor === 'nvidia' ? matching('llama', 'cuda-[\\d.]+-') : [];
  const [runtime] = cuda ? matching('cudart-llama', /cuda-[\d.]+-/.exec(cuda)?.[0] ?? '') : [];
  if (cuda && runtime) return [cuda, runtime];
  return [...(vendor ? matching('llama', 'vulkan-') : []), ...matching('llama', '(cpu-)?')].slice(0, 1);
}
