import { type App, product } from '@orchestrator/proto';

type Machine = Pick<NodeJS.Process, 'platform' | 'arch'>;

/** Late's builder names the architecture as each format does. Within a platform, the first is preferred. */
const lateEndings: Partial<Record<NodeJS.Platform, (arch: string) => string[]>> = {
  linux: (arch) =>
    arch === 'x64' ? ['linux-x86_64.AppImage', 'linux-amd64.deb'] : [`linux-${arch}.AppImage`, `linux-${arch}.deb`],
  darwin: (arch) => [`mac-${arch}.dmg`, `mac-${arch}.zip`],
  win32: (arch) => [`win-${arch}.exe`],
};

/** The one of a release's files that is for this machine. It is safe as a file name. */
export function chooseFile(
  app: App,
  version: string,
  names: string[],
  { platform, arch }: Machine,
): string | undefined {
  if (app === 'orchestrator') {
    const system = platform === 'win32' ? 'win' : platform;
    const wanted = `${product.name}-${version}-${system}-${arch}.${platform === 'linux' ? 'tar.gz' : 'zip'}`;
    return names.find((name) => name === wanted);
  }
  // The version in a file's name may lag behind the tag.
  const installers = names.filter((name) => /^Late-[\w.+-]+$/.test(name));
  return lateEndings[platform]?.(arch).flatMap((ending) => installers.filter((name) => name.endsWith(`-${ending}`)))[0];
}
