import { join } from 'node:path';
import type { Environment } from '@orchestrator/common';
import type { Shares } from '@orchestrator/proto';

/** Under the names that Hugging Face's own clients read. */
export function hubSettings(variables: Environment): Shares['model-downloader'] {
  return {
    hubUrl: (variables.HF_ENDPOINT?.trim() || 'https://huggingface.co').replace(/\/+$/, ''),
    hfToken: (variables.HF_TOKEN ?? variables.HUGGING_FACE_HUB_TOKEN)?.trim(),
    hubCacheDir: variables.HF_HUB_CACHE ?? (variables.HF_HOME && join(variables.HF_HOME, 'hub')),
    releasesUrl: variables.AGENT_ORCHESTRATOR_RELEASES_URL ?? 'https://api.github.com',
  };
}
