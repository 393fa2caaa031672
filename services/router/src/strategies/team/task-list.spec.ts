import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { inParts, type Task, taskListForm } from './task-list.ts';

const task = (id: string, more: object = {}) => ({ id, description: `Do ${id}.`, files: [`${id}.js`], ...more });
const list = (...tasks: unknown[]) => JSON.stringify({ tasks });
const read = (reply: string, roles = ['builder'], earlier: Task[] = []) =>
  taskListForm(roles, earlier, earlier.length === 0).read(reply) as { result?: { tasks: Task[] }; fault?: string };

test.each([
  ['prose and a fence', `Sure:\n\`\`\`json\n${list(task('a'))}\n\`\`\`\nGood luck.`],
  ['a first thought', `Perhaps ${list(task('x'))}. No:\n${list(task('a'))}`],
  ['a bare array', `Here:\n\`\`\`\n${JSON.stringify([task('a')], null, 2)}\n\`\`\``],
  ['a bare array after an example', `Each is like {"id": "x"}.\n${JSON.stringify([task('a')])}`],
  ['other spellings', list({ id: ' a ', title: 'Do a.', file: '.\\a.js', depends_on: null })],
  ['a file named twice', list(task('a', { files: ['a.js', './a.js', ''] }))],
  ['a role where there is only one', list(task('a', { role: 'wizard' }))],
])('reads a list with %s', (_what, reply) => {
  expect(read(reply).result).toEqual({ tasks: [{ ...task('a'), title: 'Do a.', needs: [], role: 'builder' }] });
});

test('takes numbers as ids, roles in any case, and needs from an earlier part', () => {
  const { tasks: earlier } = read(list(task('a', { id: 1 }))).result!;
  const reply = list(task('b', { role: 'CSS', dependencies: 1 }), task('c'));
  expect(read(reply, ['builder', 'css'], earlier).result!.tasks).toMatchObject([
    { role: 'css', needs: ['1'] },
    { role: 'builder' },
  ]);
  expect(read(list(), ['builder'], earlier).result).toEqual({ tasks: [] });
  expect(read(list(task('1')), ['builder'], earlier).fault).toBe('the id "1" is used twice.');
});

test.each([
  ['Sure!', 'no JSON object'],
  [list(), 'no JSON object'],
  [list(task('a'), task('b')).slice(0, -10), 'no JSON object'],
  [`[${JSON.stringify(task('a'))}, {"id": "b",}, ${JSON.stringify(task('c'))}]`, 'no JSON object'],
  [list('a'), 'task 1: '],
  [list({ id: 'a', files: ['a.js'] }), 'task 1, description: is missing'],
  [list(task('a', { files: [] })), 'name at least one file'],
  [list(task('a'), task('a')), 'the id "a" is used twice'],
  [list(task('tests')), 'the id "tests" is reserved'],
  [list(task('revision-1')), 'is reserved'],
  [list(task('a', { needs: ['z'] })), '"a" needs "z", which does not exist'],
  [list(task('a', { needs: ['b'] }), task('b', { needs: ['a'] })), 'a → b → a'],
  [list(task('a', { role: 'wizard' })), 'the roles are builder, css'],
  ...['/a.js', '~/a.js', 'src/../../a.js', 'C:\\a.js'].map((path) => [
    list(task('a', { files: path })),
    'not relative',
  ]),
  [list(...Array.from({ length: 61 }, (_, n) => task(`t${n}`))), 'at most 60 tasks'],
])('refuses list %#', (reply, words) => {
  expect(read(reply, ['builder', 'css']).fault).toContain(words);
});

test('any JSON is read as tasks or refused in a few words', async () => {
  const field = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('a', 'b', ['a'], 'x'.repeat(50_000)));
  const one = fc.dictionary(fc.constantFrom('id', 'title', 'description', 'files', 'needs', 'role'), field);
  const property = fc.property(fc.array(one, { maxLength: 2 }), (changes) => {
    const { result, fault = '' } = read(list(...changes.map((more, n) => task(`t${n}`, more))), ['builder', 'css']);
    expect(result?.tasks.length ?? changes.length).toBe(changes.length);
    expect([Boolean(result) === !fault, fault.length < 4000]).toEqual([true, true]);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('parts lose no text, split no character, and are small', async () => {
  const unit = fc.constantFrom('# Heading\n', '```', '\n', '\r', '\r\n', '\u2028', 'word ', '😀', 'x');
  const plans = fc.array(fc.tuple(unit, fc.constantFrom(1, 1, 2, 700, 7000)));
  const property = fc.property(plans, (runs) => {
    const plan = runs.map(([text, count]) => text.repeat(count)).join('');
    const parts = inParts(plan);
    expect(parts.join('') === plan).toBe(true);
    expect(parts.filter((part) => !part.isWellFormed() || Array.from(part).length > 6000 || !part)).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('cuts at a heading, and not at a comment in a code block', () => {
  const prose = 'Some words.\n\n'.repeat(300);
  const code = `\`\`\`sh\n${'# a comment\n\nrun\n'.repeat(200)}\`\`\`\n`;
  expect(inParts(`# One\n${prose}## Two\n${prose}`)).toEqual([`# One\n${prose}`, `## Two\n${prose}`]);
  expect(inParts(prose + code)).toEqual([prose, code]);
});

// At this length, a reading that is not linear takes many minutes.
test.each(['\n', ' ', '[{\n', '[', '{"', '{}', '```', '```a\n', '# \n'])('reads a megabyte of %j', (unit) => {
  const text = `Hm\n${''.padEnd(1_000_000, unit)}x`;
  expect(read(text).fault).toContain('no JSON object');
  expect(inParts(text).join('')).toHaveLength(text.length);
});
