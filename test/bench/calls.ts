// How each operation is called, but for those of host-calls.ts.
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { operationsByName } from '@orchestrator/proto';
import type { Doors } from '../support/doors.ts';
import { wholeFiles } from '../support/files.ts';
import { png } from '../support/picture.ts';
import type { ScriptedModel } from '../support/scripted-model.ts';
import { scriptedTeam } from '../support/scripted-team.ts';
import { hostOperations } from './host-calls.ts';
import { prose } from './large-store.ts';
import { fresh, makerOn, type Recipe } from './recipe.ts';

const engineStatus = /^(ollama|llamacpp|late_infer)_status$/;

export async function recipesFor(stack: Doors, model: ScriptedModel, cwd: string) {
  const team = scriptedTeam({ tasks: [{ id: 'a', files: ['a.js'] }] });
  model.respond = (body) =>
    JSON.stringify(body.messages).includes('Build it') ? team(body) : { text: [prose(1, 80)] };
  const message = prose(2, 20);
  const send = (more = {}) => stack.call('chat_send', { message, pin: 'box', ...more });
  const tenTurns = async () => {
    const thread = await send();
    for (let turn = 1; turn < 10; turn++) await send({ thread_id: thread.id });
    return thread.id;
  };
  const task = { specialist: 'planner', task: message };
  const dispatch = async () => (await stack.call('dispatch', task)).id;
  const proposal = async () => {
    model.willReply(wholeFiles({ [`${fresh()}.txt`]: message }));
    const { id: thread_id, pendingApproval } = await send({ cwd });
    return { thread_id, approval_id: pendingApproval!.id, decision: 'approve' as const };
  };
  const made = makerOn(stack);
  const folder = () => ({ path: mkdirSync(join(cwd, '..', fresh()), { recursive: true })! });
  const backend = () => ({ preset: 'custom', base_url: model.baseUrl, id: fresh() });
  const specialist = { id: 'bench', settings: { description: 'One' } };
  const workflow = {
    id: 'bench',
    settings: { description: 'Two', steps: [{ specialist: 'planner' }, { specialist: 'reviewer' }] },
  };
  const guest = { address: '192.168.77.7' };
  const config = async () => {
    const { text, revision } = await stack.call('get_config', {});
    return { text: `${text}# ${fresh()}\n`, revision };
  };

  await stack.call('add_allowed_dir', { path: cwd });
  await stack.call('save_workflow', { id: 'gated', settings: { description: 'Gate', steps: [{ gate: 'record' }] } });
  await stack.call('save_workflow', { ...workflow, id: 'pair' });
  const { name: keyName } = await made('create_client_key', { name: fresh() });
  const [thread_id, growing, run_id, proposed] = [
    await tenTurns(),
    await tenTurns(),
    await dispatch(),
    await proposal(),
  ];
  const attached = await send({ attachments: [{ name: 'a.txt', data: btoa(message) }] });

  const plain = [...operationsByName.values()].filter(
    ({ name, input, route }) =>
      (route.startsWith('GET') || /^(health_check|check_tools|reload_env)$/.test(name)) &&
      !hostOperations.test(name) &&
      input.safeParse({}).success,
  );
  const recipes: Recipe[] = [
    ...plain.map(({ name }) => [name, () => (engineStatus.test(name) ? { base_url: model.baseUrl } : {})] as Recipe),
    ['chat_send', () => ({ message, pin: 'box' }), 'new thread'],
    ['chat_send', () => ({ message, pin: 'box', thread_id: growing }), 'long thread'],
    ['chat_get', () => ({ thread_id })],
    ['chat_update', () => ({ thread_id, title: fresh() })],
    ['chat_export', () => ({ thread_id })],
    ['chat_delete', async () => ({ thread_id: (await send()).id })],
    ['get_attachment', () => ({ attachment_id: attached.messages[0]!.attachments![0]!.id })],
    [
      'import_chat',
      () => ({
        id: randomUUID(),
        title: 'Old',
        createdAt: 1,
        updatedAt: 1,
        turns: [{ message, createdAt: 1, replies: [] }],
      }),
    ],
    ['search_runs', () => ({ query: 'word1' }), 'common word'],
    ['search_runs', () => ({ query: 'word9000' }), 'rare word'],
    ['search_runs', () => ({ query: 'word1 word2 wor' }), 'half typed'],
    ['dispatch', () => task],
    ['route_task', () => ({ task: 'Review this code' })],
    ['follow_up', async () => ({ run_id: await dispatch(), message })],
    ['run_workflow', () => ({ workflow: 'pair', task: message })],
    ['run_team', () => ({ goal: 'Build it', cwd, test_command: '', fresh: true })],
    ['get_run', () => ({ run_id })],
    ['get_step', () => ({ run_id, position: 1 })],
    ['get_run_log', () => ({ run_id })],
    [
      'cancel_run',
      async () => {
        model.willReply({ text: ['Never'], holdAfter: 0 });
        return { run_id: (await send({ wait: false })).lastRunId };
      },
    ],
    [
      'retry_run',
      async () => {
        model.willReply({ refuse: { status: 400, message: 'No' } });
        return { run_id: (await stack.call('run_workflow', { workflow: 'pair', task: message })).id };
      },
    ],
    [
      'record_execution',
      async () => ({
        run_id: (await stack.call('run_workflow', { workflow: 'gated', task: message })).id,
        outcome: 'succeeded' as const,
        output: 'Done',
      }),
    ],
    ['add_allowed_dir', folder],
    ['remove_allowed_dir', () => made('add_allowed_dir', folder())],
    ['get_diff', () => ({ approval_id: proposed.approval_id })],
    ['decide_approval', proposal],
    ['chat_approve', proposal],
    ['undo_changes', async () => made('decide_approval', await proposal())],
    ['set_hf_token', () => ({ token: '' })],
    ['create_client_key', () => ({ name: fresh() })],
    ['update_client_key', () => ({ name: keyName, asks_itself: false })],
    ['revoke_client_key', () => made('create_client_key', { name: fresh() })],
    ['admit_guest', () => guest],
    ['dismiss_guest', () => made('admit_guest', guest)],
    ['save_specialist', () => specialist],
    ['remove_specialist', () => made('save_specialist', specialist)],
    ['save_workflow', () => workflow],
    ['remove_workflow', () => made('save_workflow', workflow)],
    ['check_config', config],
    ['save_config', config],
    ['update_backend', () => ({ id: 'box', nickname: fresh() })],
    ['set_backend_logo', () => ({ id: 'box', image: png().toString('base64') })],
    ['remove_backend', () => made('add_backend', backend())],
    [
      'add_backend',
      async () => {
        for (const { id } of await stack.call('list_backends', {}))
          if (id !== 'box') await stack.call('remove_backend', { id });
        return backend();
      },
    ],
  ];
  const missing = [...operationsByName.keys()].filter(
    (name) => !hostOperations.test(name) && !recipes.some(([own]) => own === name),
  );
  if (missing.length > 0) throw new Error(`There is no recipe for ${missing.join(', ')}.`);
  return { recipes, tenTurns: thread_id };
}
