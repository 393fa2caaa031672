import { expect, test } from '@jest/globals';
import type { Workspace } from '../agent/workspace.ts';
import { findingsIn } from './inspection.ts';
import { findTestCommand } from './test-command.ts';

const found = (diff: string, path = 'a.js') => findingsIn([{ path, diff }]).map(({ text }) => text);

test.each([
  '// TODO',
  '// TODO: implement this',
  '# FIXME - add the logic',
  '/* todo: fill in */',
  '<!-- TODO: write the page -->',
  '-- TODO: complete the query',
  'pass  # TODO',
  'return null; // TODO implement',
  'function f() { /* TODO */ }',
  '// Your code here',
  '# implementation goes here',
  '// Add your logic here',
  '// Implement the function here',
  '// Placeholder implementation',
  '// ... rest of the code ...',
  '// ... existing code ...',
  '# ... (rest of the file unchanged)',
  '// Rest of the code remains the same',
  "throw new Error('Not implemented');",
  'throw new Error("TODO: implement");',
  'throw new NotImplementedException();',
  'throw new UnsupportedOperationException("Not implemented yet");',
  'raise NotImplementedError("TODO")',
  'todo!()',
  'unimplemented!("later")',
  'panic("not implemented")',
])('%s is a placeholder', (line) => {
  expect(found(`+  ${line}\r\n`)).toEqual([`This is a placeholder: ${line}`]);
});

test.each([
  '// TODO: cache this once the API is stable',
  '// TODO(ann): drop with Node 20',
  '// Todo list',
  '// todo.add() keeps the order',
  '#todo {',
  '#placeholder {',
  '--placeholder: #999;',
  "const list = document.querySelector('#todo');",
  "$('#todo').add(item);",
  '<a href="#todo">',
  '<input placeholder="Your code here">',
  "fetch('http://todo/');",
  "program.option('--todo');",
  "expect(scan('// TODO')).toBe(true);",
  "throw new Error('Todo not found');",
  'throw new NotFoundError(`Todo ${id} does not exist`);',
  'panic("todo list is empty")',
  'raise NotImplementedError',
  "throw new Error('Not implemented on Windows');",
  '// The rest of the code relies on this order.',
  '// Existing code calls this with null.',
  '// Add the header here',
  'const rest = { ...code };',
])('%s is none', (line) => {
  expect(found(`+${line}\n`)).toEqual([]);
});

test('only lines that are new count, and not in prose', () => {
  expect(found(' // TODO\n-// FIXME\n')).toEqual([]);
  expect(found('-// TODO\n+    // TODO\n')).toEqual([]);
  expect(found('+# TODO\n', 'docs/README.MD')).toEqual([]);
});

test('a task must change something, and many findings are cut to ten', () => {
  expect(findingsIn([])).toEqual([{ severity: 'major', text: 'No file was changed.' }]);
  expect(found('+// TODO\n'.repeat(100))).toHaveLength(10);
});

test.each([
  [{ 'package.json': '{"scripts": {"test": "jest"}}', Makefile: 'test:' }, 'npm test'],
  [{ 'package.json': '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}' }, undefined],
  [{ Makefile: 'all:\ntest : all' }, 'make test'],
  [{ Makefile: 'latest:' }, undefined],
  [{ 'Cargo.toml': '' }, 'cargo test --offline'],
  [{ 'go.mod': '' }, 'go test ./...'],
  [{ 'test_a.py': 'import unittest' }, 'python3 -m unittest discover -p "*test*.py"'],
  [{ 'tests/a_test.py': 'import unittest' }, 'python3 -m pytest'],
  [{ 'contest.py': '' }, undefined],
])('the tests of %j are run by %s', async (files, command) => {
  const workspace: Pick<Workspace, 'list' | 'heads'> = {
    list: () => Promise.resolve({ paths: Object.keys(files), more: false }),
    heads: () => Promise.resolve(Object.entries(files).map(([path, text]) => ({ path, text }))),
  };
  expect(await findTestCommand(workspace as Workspace)).toBe(command);
});
