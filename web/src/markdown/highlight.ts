/** Past this, drawing the spans would hold up the page. */
const longestHighlighted = 20_000;

export interface Job {
  code: string;
  language: string;
}

export interface Span {
  text: string;
  /** highlight.js's class for it. */
  kind?: string | undefined;
}

let worker: Worker | undefined;
/** The worker answers in the order that it was asked. */
const waiting: ((spans: Span[]) => void)[] = [];

export function highlight(job: Job): Promise<Span[]> {
  if (!job.language || job.code.length > longestHighlighted) return Promise.resolve([{ text: job.code }]);
  worker ??= Object.assign(new Worker(new URL('./highlight.worker.ts', import.meta.url), { type: 'module' }), {
    onmessage: ({ data }: MessageEvent<Span[]>) => waiting.shift()?.(data),
    onerror: () => waiting.shift()?.([]),
  });
  worker.postMessage(job);
  return new Promise((resolve) => waiting.push((spans) => resolve(spans.length > 0 ? spans : [{ text: job.code }])));
}
