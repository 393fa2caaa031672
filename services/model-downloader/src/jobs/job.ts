import { join } from 'node:path';
import type { Layout } from '@orchestrator/common/disk';
import { type ActionOf, type Download, updateJobName } from '@orchestrator/proto';
import type { Job as Row } from '../generated/client.ts';
import { modelPath, stagingPrefix } from '../store/paths.ts';

export type JobAction = ActionOf<'download' | 'pull' | 'fetch_engine' | 'fetch_update'>;
export type Job = Omit<Row, 'action' | 'status'> & { action: JobAction; status: Download['status'] };

const messages: Record<Job['status'], string> = {
  queued: 'Waiting for its turn',
  running: 'Starting',
  paused: 'Paused',
  done: 'Downloaded',
  error: 'Failed',
  cancelled: 'Cancelled',
};

/** What an action makes, and where. */
export function resultOf(
  action: JobAction,
  { enginesDir, updatesDir }: Layout,
): Pick<Download, 'modelId' | 'hfRepo' | 'dest'> {
  switch (action.kind) {
    case 'download':
      return { modelId: action.modelId, hfRepo: action.hfRepo, dest: modelPath(action.dest, action.files) };
    case 'pull':
      return { modelId: `ollama:${action.model}`, dest: action.origin };
    case 'fetch_engine':
      return { modelId: `engine:${action.engine}`, dest: join(enginesDir, action.engine, action.version) };
    case 'fetch_update': {
      const { app, version, name } = action;
      return { modelId: updateJobName(app), dest: join(updatesDir, app, version, app === 'late' ? name : '') };
    }
  }
}

/** Where its partial files lie: on the disk of their destination, so that a rename puts them there. */
export function stagingOf({ id, action }: Job, { enginesDir, updatesDir }: Layout): string {
  const builds = action.kind === 'fetch_update' ? updatesDir : enginesDir;
  return join(action.kind === 'download' ? action.dest : builds, stagingPrefix + id);
}

export function viewOf(job: Job, layout: Layout): Download {
  const { id, status, bytes, totalBytes } = job;
  const running = status === 'running';
  const bytesPerSecond = (running ? job.bytesPerSecond : null) ?? undefined;
  return {
    id,
    ...resultOf(job.action, layout),
    status,
    percent: status === 'done' ? 100 : Math.min(99, Math.floor((100 * bytes) / (totalBytes || 1))),
    bytes,
    totalBytes,
    bytesPerSecond,
    etaSec: bytesPerSecond ? Math.ceil((totalBytes - bytes) / bytesPerSecond) : undefined,
    message: (running ? job.message : null) ?? messages[status],
    error: job.error ?? undefined,
    nextStep: job.nextStep ?? undefined,
    startedAt: job.startedAt.getTime(),
    updatedAt: job.updatedAt.getTime(),
  };
}
