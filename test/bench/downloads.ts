// One large file from a loopback hub, by us and by the official `hf download`; and our memory as the file grows.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Program } from '../support/program.ts';
import { ScriptedHub } from '../support/scripted-hub.ts';
import { repository, scratchFolder, Stack } from '../support/stack.ts';
import { StoreBus } from '../support/store-bus.ts';
import { quantile } from './quantile.ts';

const hfVersion = '2.9.0';
const MB = 1e6;
const rounds = 3;
const cases = [
  { megabytes: 200, capMBps: 25 },
  { megabytes: 200, capMBps: Infinity },
  { megabytes: 2000, capMBps: Infinity },
];

function installHf() {
  const venv = join(repository, '.cache', `hf-${hfVersion}`);
  const hf = join(venv, 'bin', 'hf');
  if (!existsSync(hf)) {
    console.error('Installing huggingface_hub...');
    execFileSync('python3', ['-m', 'venv', venv]);
    execFileSync(join(venv, 'bin', 'pip'), ['install', '--quiet', `huggingface_hub==${hfVersion}`], {
      stdio: 'inherit',
    });
  }
  return hf;
}

async function secondsOf(work: () => Promise<void>) {
  // So that neither pays for the other's unwritten pages.
  execFileSync('sync');
  const startedAt = performance.now();
  await work();
  return (performance.now() - startedAt) / 1000;
}

/** On a new stack, whose peak memory is then this download's. Its start is not timed. */
async function ours(repo: string) {
  const stack = await Stack.start({ env: hub.env });
  const store = await StoreBus.connect(stack);
  try {
    const seconds = await secondsOf(async () => {
      const job = await store.ended(await store.begin(repo), 600_000);
      if (job.status !== 'done') throw new Error(job.error);
    });
    const status = `/proc/${stack.launcher.pid}/status`;
    const peakKiB = existsSync(status) ? /VmHWM:\s*(\d+)/.exec(readFileSync(status, 'utf8'))?.[1] : NaN;
    return { seconds, peakMiB: Number(peakKiB) / 1024 };
  } finally {
    await store.close();
    await stack.dispose();
  }
}

async function theirs(repo: string, bytes: number) {
  const home = scratchFolder('hf');
  const quiet = { HF_HUB_DISABLE_TELEMETRY: '1', HF_HUB_DISABLE_UPDATE_CHECK: '1' };
  const env = { PATH: process.env.PATH, HOME: home, HF_ENDPOINT: hub.url, ...quiet };
  try {
    return await secondsOf(async () => {
      const program = new Program(hf, ['download', repo, '--local-dir', join(home, 'model')], { env });
      if ((await program.exited) !== 0 || statSync(join(home, 'model', 'model.safetensors')).size !== bytes)
        throw new Error(program.output);
    });
  } finally {
    rmSync(home, { recursive: true });
  }
}

const hf = installHf();
const hub = await ScriptedHub.start();
try {
  const rows: Record<string, object> = {};
  for (const { megabytes, capMBps } of cases) {
    const repo = `bench/model-${megabytes}`;
    // A prime length, so that a range written to the wrong place would show.
    const weights = Buffer.alloc(megabytes * MB, randomBytes(1_000_003));
    hub.addRepo(repo, { 'config.json': '{}', 'model.safetensors': weights });
    hub.bytesPerSecond = capMBps * MB;
    const samples: Record<'seconds' | 'hfSeconds' | 'peakMiB', number>[] = [];
    for (let round = 0; round < rounds; round++)
      samples.push({ ...(await ours(repo)), hfSeconds: await theirs(repo, weights.length) });
    const [seconds, hfSeconds, peakMiB] = (['seconds', 'hfSeconds', 'peakMiB'] as const).map((figure) =>
      quantile(
        samples.map((sample) => sample[figure]),
        0.5,
      ),
    ) as [number, number, number];
    rows[`${megabytes} MB, ${capMBps === Infinity ? 'uncapped' : `${capMBps} MB/s a connection`}`] = {
      'ours, s': Number(seconds.toFixed(2)),
      [`hf ${hfVersion}, s`]: Number(hfSeconds.toFixed(2)),
      'times as fast': Number((hfSeconds / seconds).toFixed(2)),
      'peak MiB, whole stack': Math.round(peakMiB),
    };
  }
  console.log(`Median of ${rounds}. Ours includes planning, SHA-256 and a flush to disk; hf includes its start.`);
  console.table(rows);
} finally {
  await hub.stop();
}
