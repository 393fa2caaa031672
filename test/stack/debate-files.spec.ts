import { expect, test } from '@jest/globals';
import { callTools } from '../support/files.ts';
import { useProject } from '../support/project.ts';
import { useScriptedPanel } from '../support/scripted-panel.ts';

const world = useScriptedPanel();
const project = useProject(world, { 'a.ts': 'const limit = 1;\n' });

test('in a debate the drafts can only read, and the closer edits even when they agree', async () => {
  const { one, two, stack } = world;
  await world.configure({ one: {}, two: {} }, { debate: { closer: 'one' } });
  const draft = { text: ['Raise it.\nVerdict: raise it'] };
  const edit = (new_text: string) => callTools(['edit_file', { path: 'a.ts', old_text: '1', new_text }]);
  one.willReply(draft, edit('2'), { text: ['Raised.'] });
  two.willReply(callTools(['read_file', { path: 'a.ts' }]), edit('3'), draft);
  const thread = await stack.call('chat_send', { message: 'Fix the limit in a.ts', cwd: project.root });
  expect(two.chats[2]?.body.messages.slice(-3).map(({ content }) => content)).toEqual([
    'const limit = 1;\n',
    expect.anything(),
    expect.stringContaining('There is no tool edit_file'),
  ]);
  await project.approve(thread.pendingApproval!.id);
  expect(project.read('a.ts')).toBe('const limit = 2;\n');
});
