// Workflows and teams: a graph against its critical path, model loads against task-by-task order, and a growing store.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Run } from '@orchestrator/proto';
import { parse, stringify } from 'yaml';
import { writeRecitingModel } from '../real/support/reciting-model.ts';
import { draws } from '../support/draws.ts';
import { eventually } from '../support/eventually.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { promptOf, says, scriptedTeam } from '../support/scripted-team.ts';
import { scratchFolder, Stack } from '../support/stack.ts';
import { standInScript } from '../support/stand-in-script.ts';
import { medianMs } from './quantile.ts';

const model = await ScriptedModel.start();
const backends = { box: { type: 'llamacpp', baseUrl: model.baseUrl, model: 'scripted' } };
const root = scratchFolder('project');
const ratio = (a: number, b: number) => Number((a / b).toFixed(2));

/** Each needs up to three of the layer before it. */
function layered(layers: number, width: number, seed = 1) {
  const picks = draws(seed, 3 * layers * width, 0, width - 1);
  return Array.from({ length: layers * width }, (_, n) => ({
    id: `t${n}`,
    needs: n < width ? [] : [...new Set(picks.splice(0, 3))].map((pick) => `t${n - (n % width) - width + pick}`),
  }));
}
type Graph = ReturnType<typeof layered>;

async function finished(stack: Stack, started: Promise<Run>) {
  let run = await started;
  while (run.status === 'running') run = await stack.call('get_run', { run_id: run.id, wait: true });
  if (run.status !== 'finished') throw new Error(`The run is ${run.status}: ${run.error}`);
  return run;
}

function runTeam(stack: Stack, graph: Graph, firstTokenMs = 0) {
  model.reset();
  model.respond = scriptedTeam({
    tasks: graph.map((task) => ({ ...task, files: [`${task.id}.js`] })),
    pace: { firstTokenMs },
  });
  return finished(stack, stack.call('run_team', { goal: 'Build it', cwd: root, test_command: '' }));
}

async function criticalPath(stack: Stack) {
  const graphs = { seed1: layered(10, 10, 1), seed2: layered(10, 10, 2), chain: layered(100, 1) };
  const workflows = Object.entries(graphs).map(([name, graph]) => [
    name,
    { description: name, steps: graph.map((node) => ({ ...node, specialist: 'builder', task: node.id })) },
  ]);
  stack.writeConfig(stringify({ backends, workflows: Object.fromEntries(workflows) as object }));
  await stack.launch();
  const wallMs = (workflow: string, stepMs: number[], times: number) => {
    model.reset();
    model.respond = (body) => ({
      ...says('A result of ordinary length. '.repeat(30)),
      firstTokenMs: stepMs[Number(/Your part: t(\d+)/.exec(promptOf(body))![1])],
    });
    return medianMs(times, () => finished(stack, stack.call('run_workflow', { workflow, task: 'Go' })));
  };
  await wallMs('seed1', [], 3);

  const rows = [];
  for (const [min, max] of [
    [200, 1000],
    [50, 250],
  ] as const) {
    for (const seed of [1, 2] as const) {
      const stepMs = draws(-seed, 100, min, max);
      const ends = new Map<string, number>();
      for (const [n, { id, needs }] of graphs[`seed${seed}`].entries())
        ends.set(id, stepMs[n]! + Math.max(0, ...needs.map((need) => ends.get(need)!)));
      const [path, wall] = [Math.max(...ends.values()), await wallMs(`seed${seed}`, stepMs, min > 100 ? 1 : 3)];
      rows.push({ 'step ms': `${min} to ${max}`, seed, 'critical path': path, wall, ratio: ratio(wall, path) });
    }
  }
  console.log('A graph of 100 steps in 10 layers, in ms');
  console.table(rows);
  console.log('Ms per step, with an instant model');
  console.table({ layered: ratio(await wallMs('seed1', [], 5), 100), chain: ratio(await wallMs('chain', [], 5), 100) });
}

async function modelLoads(stack: Stack) {
  const [bin, store] = [join(stack.home, 'bin'), join(stack.stateDir, 'models')];
  for (const folder of [bin, store]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(bin, 'llama-server'), standInScript(bin, 'llama-server'), { mode: 0o755 });
  writeFileSync(join(bin, 'nvidia-smi'), '#!/bin/sh\n', { mode: 0o755 });
  writeFileSync(join(bin, 'relay'), model.baseUrl);
  stack.env.PATH = `${bin}:${process.env.PATH}`;
  // A model called heavy reports 800 MiB at its first load, and is counted as that from then on.
  stack.writeConfig(stringify({ engines: { memoryLimitMiB: 1000 } }));
  await stack.launch();
  const specialists: Record<string, { backend: string }> = {};
  const unload = async () => {
    for (const { backend } of Object.values(specialists)) await stack.call('stop_model', { backend_id: backend });
  };
  try {
    for (const part of ['planner', 'builder', 'reviewer']) {
      writeRecitingModel(join(store, `heavy-${part}.gguf`));
      const { backend } = await stack.call('start_model', { model_id: `heavy-${part}.gguf`, wait: true });
      specialists[part] = { backend };
      await eventually(() => stack.call('dispatch', { specialist: backend, task: 'Go' }));
      await unload();
    }
    await stack.launcher.end('SIGINT');
    const config = parse(readFileSync(join(stack.home, 'agents.config.yaml'), 'utf8')) as object;
    stack.writeConfig(stringify({ ...config, specialists }));
    await stack.launch();
    await stack.call('add_allowed_dir', { path: root });

    const launches = () => readFileSync(join(bin, 'launches.jsonl'), 'utf8').split('\n').length;
    const loadsOf = async (work: () => Promise<unknown>) => {
      await unload();
      const before = launches();
      await work();
      return launches() - before;
    };
    const taskByTask = await loadsOf(async () => {
      for (const specialist of ['planner', ...Array.from({ length: 12 }, () => ['builder', 'reviewer']).flat()])
        await finished(stack, stack.call('dispatch', { specialist, task: 'Go' }));
    });
    const rows = [];
    for (const layers of [1, 2, 3, 4, 6, 12]) {
      const loads = await loadsOf(() => runTeam(stack, layered(layers, 12 / layers), 100));
      rows.push({
        layers,
        'tasks in each': 12 / layers,
        loads,
        'task by task': taskByTask,
        ratio: ratio(loads, taskByTask),
      });
    }
    console.log('Model loads for 12 tasks, with three models that fit one at a time');
    console.table(rows);
  } finally {
    await unload();
  }
}

async function growth(stack: Stack) {
  await stack.launch();
  await stack.call('add_allowed_dir', { path: root });
  const words = draws(1, 500_000, 0, 5000);
  const prose = (count: number) =>
    words
      .splice(-count)
      .map((word) => `word${word}`)
      .join(' ');
  const dispatch = () => {
    model.willReply(says(prose(150)));
    return finished(stack, stack.call('dispatch', { specialist: 'builder', task: `Explain ${prose(30)}` }));
  };
  const search = () => stack.call('search_runs', { query: 'explain word7' });
  const timesOn = async (runs: number) => {
    for (let n = 0; n < runs; n++) await (n % 50 === 0 ? runTeam(stack, layered(2, 3)) : dispatch());
    const { id: run_id } = await runTeam(stack, layered(2, 3));
    return {
      'search_runs, first': await medianMs(1, search),
      search_runs: await medianMs(25, search),
      'get_run, 6 tasks': await medianMs(25, () => stack.call('get_run', { run_id })),
      'list_runs, 50': await medianMs(25, () => stack.call('list_runs', {})),
      dispatch: await medianMs(25, dispatch),
    };
  };
  const compare = (title: string, small: Record<string, number>, large: Record<string, number>) => {
    console.log(title);
    const rows = Object.entries(small).map(([row, ms]) => ({
      row,
      small: ms,
      large: large[row],
      ratio: ratio(large[row]!, ms),
    }));
    console.table(rows);
  };
  compare('Median ms through REST, after 50 runs and after 2,000 more', await timesOn(50), await timesOn(2000));

  const timesOf = async (graph: Graph) => {
    const wall = await medianMs(3, () => runTeam(stack, graph));
    const { id: run_id } = await runTeam(stack, graph);
    return {
      run_team: wall,
      'run_team, per task': ratio(wall, graph.length),
      get_run: await medianMs(25, () => stack.call('get_run', { run_id })),
      'list_runs, 4 such': await medianMs(25, () => stack.call('list_runs', { limit: 4 })),
    };
  };
  compare(
    'A team of 6 tasks and one of 60, with an instant model',
    await timesOf(layered(2, 3)),
    await timesOf(layered(6, 10)),
  );
}

const { positionals: wanted } = parseArgs({ allowPositionals: true });
try {
  for (const [name, measure] of Object.entries({ graph: criticalPath, loads: modelLoads, growth })) {
    if (wanted.length > 0 && !wanted.includes(name)) continue;
    model.reset();
    const stack = await Stack.prepare({ backends });
    await measure(stack).finally(() => stack.dispose());
  }
} finally {
  await model.stop();
  rmSync(root, { recursive: true });
}
