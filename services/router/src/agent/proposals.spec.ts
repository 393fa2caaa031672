import { expect, test } from '@jest/globals';
import { OrchestratorError } from '@orchestrator/proto';
import * as fc from 'fast-check';
import { proposalsIn } from './proposals.ts';

const fenced = (kind: string, body: string) => `Here:\n\`\`\`${kind}\n${body}\n\`\`\`\nThat is all.`;
const block = (old: string, fresh: string) => `<<<<<<< SEARCH\n${old}=======\n${fresh}>>>>>>> REPLACE`;

test.each([
  [
    'whole files',
    fenced('orchestrator-files', '{"files": [{"path": "a.md", "content": "```\\nx\\n```"}]}'),
    [{ kind: 'write', path: 'a.md', content: '```\nx\n```' }],
  ],
  [
    'blocks that share a path named above the fence',
    `**File: \`src/a.ts\`**\n\`\`\`ts\n${block('a\n', 'b\n')}\n${block('c\n', '')}\n\`\`\``,
    [
      { kind: 'replace', path: 'src/a.ts', oldText: 'a', newText: 'b', wholeLines: true },
      { kind: 'patch', path: 'src/a.ts', hunks: [{ lines: ['-c'] }] },
    ],
  ],
  [
    'a new file as a block, with CRLF',
    `new.txt\n${block('', 'x\n')}`.replaceAll('\n', '\r\n'),
    [{ kind: 'patch', path: 'new.txt', hunks: [{ lines: ['+x'] }] }],
  ],
  [
    'a diff with wrong counts and a blank context line',
    fenced('diff', 'diff --git a/a b/a\n--- a/a\t2020-01-01\n+++ b/a\n@@ -3,99 +3,1 @@ f()\n x\n\n-y\n+z'),
    [{ kind: 'patch', path: 'a', hunks: [{ line: 3, lines: [' x', ' ', '-y', '+z'] }] }],
  ],
  [
    'a deletion and a rename',
    fenced('diff', '--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n--- a/old\n+++ b/new'),
    [
      { kind: 'delete', path: 'gone' },
      { kind: 'move', path: 'old', to: 'new' },
    ],
  ],
  [
    'two forms in one reply, and a rename with no hunks',
    `a\n${block('--- a/x\n+++ b/x\n', 'b\n')}\n${fenced('diff', 'rename from old\nrename to new')}`,
    [
      { kind: 'replace', path: 'a', oldText: '--- a/x\n+++ b/x', newText: 'b', wholeLines: true },
      { kind: 'move', path: 'old', to: 'new' },
    ],
  ],
  ['ordinary code and rules', `${fenced('ts', 'let a = 1;')}\n---\n=======\n+++`, []],
])('%s', (_name, reply, edits) => {
  expect(proposalsIn(reply)).toEqual(edits);
});

test.each([
  [fenced('orchestrator-files', '{"files": [{"path": "a"'), 'not JSON'],
  ['a.txt\n<<<<<<< SEARCH\na\n=======\nb', 'its REPLACE line'],
  [`Here is the change:\n${block('a\n', 'b\n')}`, "the file's path"],
  [fenced('diff', '--- a/a\n+++ b/a\n@@\n-x\nlost its space\n+y'), 'starts with none of'],
])('what is begun and malformed is refused: %#', (reply, error) => {
  expect(() => proposalsIn(reply)).toThrow(error);
});

test('any jumble of the three forms gives edits with a path, or a refusal that the model can act on', async () => {
  const line = fc.oneof(
    fc.constantFrom(
      '```',
      '~~~',
      '```diff',
      '```orchestrator-files',
      '{"files": [{"path": "a", "content": "b"}]}',
      'null',
      'a.txt',
    ),
    fc.constantFrom(
      '<<<<<<< SEARCH',
      '=======',
      '>>>>>>> REPLACE',
      '--- a/a.txt',
      '+++ b/a.txt',
      '--- /dev/null',
      '+++ /dev/null',
    ),
    fc.constantFrom('@@ -1,2 +1,2 @@', '@@', '-old', '+new', ' same', '', '\\ No newline at end of file'),
    fc.string(),
  );
  await fc.assert(
    fc.property(fc.array(line, { maxLength: 40, size: 'max' }), (lines) => {
      try {
        return proposalsIn(lines.join('\n')).every(({ path }) => path.length > 0);
      } catch (error) {
        return error instanceof OrchestratorError;
      }
    }),
    { seed: 1, numRuns: 5000 },
  );
});
