import { MiB } from '@orchestrator/proto';
import { callTools } from '../support/files.ts';
import type { ReceivedChat, Script } from '../support/scripted-model.ts';
import { says, scriptedTeam } from '../support/scripted-team.ts';

export const breakages = ['reset', 'cut', 'garbage', 'error'] as const;
export const editedFiles = Array.from({ length: 12 }, (_, n) => `${n}.txt`);
export const teamFiles = { 'a.js': 'export const a = 1;\n', 'b.js': 'export const b = 2;\n' };

const words = (mark: string) => Array.from({ length: 8 }, (_, n) => `${mark}.${n} `);
export const answerTo = (mark: string) => words(mark).join('');

const team = scriptedTeam({
  tasks: [
    { id: 'a', files: ['a.js'] },
    { id: 'b', files: ['b.js'], needs: ['a'] },
  ],
  code: (task) => Object.fromEntries(Object.entries(teamFiles).filter(([path]) => path === `${task}.js`)),
  pace: { firstTokenMs: 50 },
});

/** Goes by the mark in the request, such as `drip#12`, so that a turn which is asked again gets the same answer. */
export function respond(body: ReceivedChat['body']): Script {
  const [mark = '', kind] = /([a-z]+)#[\d-]+/.exec(JSON.stringify(body.messages)) ?? [];
  const text = words(mark);
  const end = breakages.find((breakage) => breakage === kind);
  if (end) return { text, paceMs: 20, end };
  switch (kind) {
    case undefined:
      return team(body);
    case 'edit':
      if (!body.tools || body.messages.at(-1)!.role === 'tool') return says('Done.');
      // An edit that was made twice would show.
      return callTools(
        ...editedFiles.map((path): [string, object] => ['edit_file', { path, old_text: 'end', new_text: 'new\nend' }]),
      );
    case 'endless':
      return { text: Array<string>(10_000).fill('x'.repeat(MiB / 16)), paceMs: 5 };
    case 'hang':
    case 'vanish':
      return { text, holdAfter: 1 };
    default:
      return { text, paceMs: kind === 'drip' ? 300 : 60 };
  }
}
