import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { callTools, contentsOf } from '../support/files.ts';
import { useProject } from '../support/project.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { oneBackend } from '../support/one-backend.ts';
import { Stack } from '../support/stack.ts';
import { importBaseImage } from './support/base-image.ts';
import { describeWith } from './support/describe-with.ts';
import { type DockerEngine, startDockerEngine } from './support/docker-engine.ts';
import { toolPath } from './support/find-tool.ts';

describe.each([
  ['bubblewrap', ['bwrap']],
  ['container', ['root', 'dockerd', 'docker']],
])('%s', (kind, needs) =>
  describeWith(needs, 'an approved command', () => {
    const world = {} as { stack: Stack; model: ScriptedModel };
    const teardown = new AsyncDisposableStack();
    let engine: DockerEngine | undefined;

    beforeAll(async () => {
      world.model = teardown.adopt(await ScriptedModel.start(), (model) => model.stop());
      if (kind === 'container') engine = teardown.adopt(await startDockerEngine(), (started) => started.stop());
      const stack = await Stack.prepare({ env: { PATH: toolPath, OPENAI_API_KEY: 'hush', ...engine?.env } });
      stack.writeConfig(
        stringify({
          ...oneBackend(world.model),
          sandbox: { timeoutMs: 4000, image: engine && (await importBaseImage(engine)) },
        }),
      );
      world.stack = teardown.adopt(await stack.launch(), (started) => started.dispose());
    }, 120_000);
    beforeEach(() => world.model.reset());
    afterAll(() => teardown.disposeAsync());

    const project = useProject(world, {
      'a.txt': 'one\n',
      'b.txt': 'bee\n',
      '.env': 'KEY=hush',
      '.gitignore': 'node_modules\nout\n',
      'node_modules/dep/.env': 'hush',
      'node_modules/dep/index.js': 'module.exports = 42',
    });
    const node = (script: string): [string, object] => ['run_command', { command: `node -e '${script}'` }];

    async function approved(...calls: [string, object][]) {
      const { id: thread_id } = await project.ask(callTools(...calls));
      expect(await world.stack.call('list_approvals', { thread_id })).toMatchObject([
        { action: { sandbox: { kind }, network: false } },
      ]);
      return world.stack.call('chat_approve', { thread_id, decision: 'approve', for_rest_of_run: true });
    }

    test('sees the draft and its dependencies, and no secret, key, outside file or network', async () => {
      writeFileSync(join(project.outside, 'private'), 'hush');
      await approved(
        ['write_file', { path: 'a.txt', content: 'drafted' }],
        node(`
          const tried = (act) => { try { return String(act()) } catch (error) { return error.code } };
          console.log([
            () => fs.readFileSync("a.txt"), () => require("dep"), () => fs.writeFileSync("node_modules/dep/x", ""),
            () => fs.readFileSync(".env"), () => fs.readFileSync("../private"), () => fs.readFileSync("${world.stack.stateDir}/gui.secret"),
            () => fs.readFileSync("node_modules/dep/.env").length, () => process.env.OPENAI_API_KEY, () => Object.keys(os.networkInterfaces()),
          ].map(tried).join(" "))`),
      );
      expect(project.results()[1]).toBe('drafted 42 EROFS ENOENT ENOENT ENOENT 0 undefined lo\nExit code 0.');
    });

    test('adds what it changes to the change set, and follows no link', async () => {
      writeFileSync(join(project.outside, 'private'), 'hush');
      const before = contentsOf(project.outside);
      const { pendingApproval } = await approved(
        node(`
          fs.appendFileSync("a.txt", "two\\n"); fs.rmSync("b.txt"); fs.writeFileSync("run.sh", "", { mode: 0o755 });
          fs.writeFileSync("out", ""); fs.mkdirSync(".git"); fs.writeFileSync(".git/config", "");
          fs.symlinkSync("${project.outside}/private", "link"); fs.symlinkSync("${project.outside}", "door")`),
      );
      expect([pendingApproval?.files, contentsOf(project.outside)]).toEqual([['a.txt', 'b.txt', 'run.sh'], before]);
      await project.approve(pendingApproval!.id);
      expect([project.read('a.txt'), existsSync(project.path('b.txt'))]).toEqual(['one\ntwo\n', false]);
    });

    test('may be allowed for the rest of the run, which covers no other command', async () => {
      const thread = await approved(node('console.log(1)'), node('console.log(1)'), node('console.log(2)'));
      expect(thread.messages.flatMap(({ activity = [] }) => activity.map(({ status }) => status))).toEqual([
        'waiting',
        'done',
        'done',
        'waiting',
      ]);
      expect(thread.pendingApproval?.commands).toEqual(["node -e 'console.log(2)'"]);
    });

    test.each([
      ['setInterval(() => 0, 1000)', 'stopped after 4 s'],
      [
        '(function more() { process.stdout.write("x".repeat(1e5), () => setImmediate(more)) })()',
        'stopped after printing 4 MiB',
      ],
    ])('is bounded: %s', async (script, ending) => {
      const { approvalRequired } = await approved(node(`fs.writeFileSync("half", ""); ${script}`));
      expect([approvalRequired, project.results()[0]?.slice(-60)]).toEqual([false, expect.stringContaining(ending)]);
      expect(project.results()[0]?.length).toBeLessThan(13_000);
      expect((await engine?.docker('ps', '--all', '--quiet')) ?? '').toBe('');
    });
  }),
);
