import { errorCode } from '@orchestrator/common/disk';
import type { IntelDocker } from '@orchestrator/proto';
import Docker from 'dockerode';

const daemonStates: Record<string, IntelDocker['daemon']> = { ENOENT: 'missing', EACCES: 'permission' };
const intelImage = /^intel\/(llm-scaler-vllm:|vllm:.*xpu)/;

export async function findIntelImages(): Promise<IntelDocker> {
  try {
    const all = await new Docker({ timeout: 3000 }).listImages();
    const refs = all.flatMap(({ RepoTags }) => RepoTags ?? []).filter((ref) => intelImage.test(ref));
    return { available: refs.length > 0, daemon: 'ok', images: refs.map((ref) => ({ ref })) };
  } catch (error) {
    return { available: false, daemon: daemonStates[errorCode(error) ?? ''] ?? 'down', images: [] };
  }
}
