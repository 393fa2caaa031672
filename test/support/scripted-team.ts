import { callTools } from './files.ts';
import type { ReceivedChat, Script } from './scripted-model.ts';

export interface TeamScript {
  tasks: { id: string; files: string[]; needs?: string[] }[];
  /** The files that a task's coder writes on each try, counted from 0. By default, its own with its id in them. */
  code?: (task: string, tries: number) => Record<string, string> | Script | undefined;
  /** A major finding rejects. */
  review?: (task: string, tries: number) => string | Script | undefined;
  /** Added to every reply. */
  pace?: Script;
}

export const says = (text: string): Script => ({ text: [text] });

export function promptOf({ messages }: ReceivedChat['body']) {
  return messages.find(({ role }) => role === 'user')!.content;
}

/** Who a request is from: `plan`, `code <task>` or `review <task>`. */
export function jobOf(body: ReceivedChat['body']) {
  const [, whose, task] = /^(Your|Review one coder's) task, "(.*)":$/m.exec(promptOf(body)) ?? [];
  return whose ? `${whose === 'Your' ? 'code' : 'review'} ${task}` : 'plan';
}

/** Answers as planner, coders and reviewer, in whatever order they are asked. */
export function scriptedTeam({ tasks, code, review, pace }: TeamScript) {
  const counts = new Map<string, number>();
  const answer = (body: ReceivedChat['body']): Script => {
    if (body.messages.at(-1)!.role === 'tool') return says('I have written it.');
    const job = jobOf(body);
    const tries = counts.get(job) ?? 0;
    counts.set(job, tries + 1);
    const [kind, task = ''] = job.split(' ');
    if (kind === 'plan')
      return says(
        JSON.stringify({
          tasks: tasks.map((one) => ({
            title: `Write ${one.files.join(' and ')}`,
            description: `Do ${one.id}.`,
            ...one,
          })),
        }),
      );
    if (kind === 'review') {
      const finding = review?.(task, tries);
      if (typeof finding === 'object') return finding;
      return says(
        JSON.stringify({
          findings: finding ? [{ severity: 'major', text: finding }] : [],
          verdict: finding ? 'rejected' : 'approved',
        }),
      );
    }
    const own = tasks.find(({ id }) => id === task)?.files ?? [];
    const files = code?.(task, tries) ?? Object.fromEntries(own.map((path) => [path, `// ${task} ${tries}\n`]));
    if (Object.values(files).some((content) => typeof content !== 'string')) return files;
    return callTools(
      ...Object.entries(files as Record<string, string>).map(([path, content]): [string, object] => [
        'write_file',
        { path, content },
      ]),
    );
  };
  return (body: ReceivedChat['body']) => ({ ...pace, ...answer(body) });
}

const add = (body: string) => `export function add(a, b) {\n  return ${body};\n}\n`;
const mul = (body: string) => `export function mul(a, b) {\n  return ${body};\n}\n`;

/** Four files. The first `add` is rejected in review, and the first `mul` is caught by the tests. */
export const calculator: TeamScript = {
  tasks: [
    { id: 'add', files: ['src/add.mjs'] },
    { id: 'mul', files: ['src/mul.mjs'] },
    { id: 'index', files: ['src/index.mjs', 'check.mjs'], needs: ['add', 'mul'] },
  ],
  code: (task, tries) => {
    const files: Record<string, Record<string, string>> = {
      add: { 'src/add.mjs': add(tries === 0 ? 'a - b' : 'a + b') },
      mul: { 'src/mul.mjs': mul('a ** b') },
      tests: { 'src/mul.mjs': mul('a * b') },
      index: {
        'src/index.mjs': "export * from './add.mjs';\nexport * from './mul.mjs';\n",
        'check.mjs':
          "import assert from 'node:assert';\nimport { add, mul } from './src/index.mjs';\n\nassert.equal(add(2, 3), 5);\nassert.equal(mul(2, 3), 6);\n",
      },
    };
    return files[task];
  },
  review: (task, tries) => (task === 'add' && tries === 0 ? 'add subtracts.' : undefined),
};
