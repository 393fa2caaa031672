const speedWindowMs = 5000;

export interface Standing {
  bytes: number;
  totalBytes: number;
  bytesPerSecond: number | null;
  message: string;
}

/** How far a running job has come. Only bytes that arrive count towards its speed, not those found on disk. */
export class Progress {
  message = 'Starting';
  private readonly byFile = new Map<string, number>();
  private arrived = 0;
  private readonly samples = [{ at: performance.now(), arrived: 0 }];

  constructor(
    public totalBytes: number,
    private readonly bytesBefore: number,
  ) {}

  has(file: string, bytes: number, arrived = 0): void {
    this.byFile.set(file, bytes);
    this.arrived += arrived;
  }

  standing(): Standing {
    const { arrived, totalBytes, samples, byFile } = this;
    const at = performance.now();
    while (at - (samples[1]?.at ?? at) > speedWindowMs) samples.shift();
    const oldest = samples[0] ?? { at, arrived };
    samples.push({ at, arrived });
    const bytes = byFile.size > 0 ? byFile.values().reduce((sum, each) => sum + each) : this.bytesBefore;
    const bytesPerSecond = arrived > 0 ? Math.round(((arrived - oldest.arrived) * 1000) / (at - oldest.at)) : null;
    const checking = this.message === downloading && bytes === totalBytes;
    return { bytes, totalBytes, bytesPerSecond, message: checking ? 'Checking the files' : this.message };
  }
}

export const downloading = 'Downloading';
