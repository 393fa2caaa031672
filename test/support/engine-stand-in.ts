// Stands in for llama-server, vllm or late-infer: `engine-stand-in.ts <folder> <name> <its arguments>`.
// It notes each launch in the folder, and a word in the model's name picks a fault.
// With a file `relay` there, the server whose address it holds gives the answers.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const [folder, name, ...args] = process.argv.slice(2) as [string, string, ...string[]];
const flag = (...names: string[]) => args[args.findIndex((arg) => names.includes(arg)) + 1]!;
const model = name === 'late-infer' ? flag('--model') : flag('--alias', '--served-model-name');
const { env } = process;
const whileHeld = async (what: string) => {
  while (existsSync(join(folder, `hold-${what}`))) await sleep(20);
};

// Like a worker that has left its parent's session, and holds the GPU.
const worker = model.includes('stubborn')
  ? spawn('sh', ['-c', 'trap "" TERM; while :; do sleep 1; done'], { detached: true, stdio: 'ignore' })
  : undefined;
appendFileSync(
  join(folder, 'launches.jsonl'),
  `${JSON.stringify({ name, model, args, env, pid: process.pid, worker: worker?.pid })}\n`,
);
console.log(`loading ${model}`);
if (model.includes('heavy'))
  console.log(
    'load_tensors: CPU_Mapped model buffer size = 700.00 MiB\nllama_kv_cache: CPU KV buffer size = 60.00 MiB\nsched_reserve: CPU compute buffer size = 40.00 MiB',
  );
if (model.includes('hungry')) {
  console.error('ggml_backend_cuda_buffer_type_alloc_buffer: cudaMalloc failed: out of memory');
  process.exit(1);
}

if (args.includes('--compile-only')) {
  console.error('late-infer: progress phase=downloading bytes=25 total=100 percent=25 eta_sec=3');
  await whileHeld('load');
  const compiled = join(env.HOME!, '.local/share/late/compiled', model.replace('/', '--'));
  mkdirSync(compiled, { recursive: true });
  writeFileSync(join(compiled, 'late-compile.json'), JSON.stringify({ model_id: model }));
  console.log(JSON.stringify({ ok: true, model }));
  process.exit(0);
}

await whileHeld('load');
const key = env.LLAMA_API_KEY ?? env.VLLM_API_KEY;
const [host, port] = name === 'late-infer' ? flag('--bind').split(':') : [flag('--host'), flag('--port')];
createServer((request, response) => {
  const reply = (body: object) => response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
  if (request.method === 'GET')
    return void reply({ status: 'ok', name, model, device_kind: 'cuda', data: [{ id: model }] });
  if (key && request.headers.authorization !== `Bearer ${key}`) return void response.writeHead(401).end('{}');
  void Promise.all([json(request), whileHeld(model)]).then(async ([body]) => {
    if (existsSync(join(folder, 'relay'))) {
      const address = `${readFileSync(join(folder, 'relay'), 'utf8')}/chat/completions`;
      const answer = await fetch(address, { method: 'POST', body: JSON.stringify(body) });
      return response.setHeader('content-type', answer.headers.get('content-type')!).end(await answer.text());
    }
    const choices = [
      { message: { content: `${model} here` }, delta: { content: `${model} here` }, finish_reason: 'stop' },
    ];
    if (!(body as { stream?: boolean }).stream) return reply({ choices });
    return response
      .setHeader('content-type', 'text/event-stream')
      .end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
  });
}).listen(Number(port), host);
