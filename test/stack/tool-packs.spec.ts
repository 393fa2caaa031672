import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import getPort from 'get-port';
import { eventually } from '../support/eventually.ts';
import { callTools, writeFiles } from '../support/files.ts';
import { Program } from '../support/program.ts';
import { useProject } from '../support/project.ts';
import { useScriptedPanel } from '../support/scripted-panel.ts';
import { promptOf, says, scriptedTeam } from '../support/scripted-team.ts';
import { repository, scratchFolder } from '../support/stack.ts';

const world = useScriptedPanel();
const project = useProject(world, { 'secret.txt': 'hunter2' });
const call: typeof world.stack.call = (name, input) => world.stack.call(name, input);
const offered = () =>
  ((world.one.chats.at(-1)!.body.tools ?? []) as { function: { name: string } }[]).map((tool) => tool.function.name);

function dispatch(specialist: string, calls: Parameters<typeof callTools>, more: object = {}) {
  world.one.willReply(...calls.map((one) => callTools(one)), says('Done'));
  return call('dispatch', { specialist, task: 'Go', ...more });
}

describe('research', () => {
  const visits: string[] = [];
  const urls = { web: '', inside: '' };
  const servers = ['web', 'inside'].map((name) =>
    createServer(({ url = '' }, response) => {
      visits.push(`${name} ${url}`);
      if (url.startsWith('/search'))
        response.end(JSON.stringify({ results: [{ url: `${urls.web}/page`, title: 'A page', content: 'About tea' }] }));
      else if (url === '/away') response.writeHead(302, { location: `${urls.inside}/admin` }).end();
      else if (url === '/odd')
        response
          .writeHead(200, { 'content-type': 'text/html' })
          .end(`<table><tr><td colspan=20000 rowspan=20000>a<td>b</table>${'<b>'.repeat(1e6)}`);
      else if (url === '/huge') response.end('x'.repeat(5_000_000));
      else
        response
          .writeHead(200, { 'content-type': 'text/html; charset=latin1' })
          .end(Buffer.from('<script>x()</script><p>Thé is <b>hot</b>', 'latin1'));
    }),
  );
  beforeAll(async () => {
    await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
    [urls.web, urls.inside] = servers.map((server) => `http://127.0.0.1:${(server.address() as AddressInfo).port}`) as [
      string,
      string,
    ];
    await world.configure(
      { one: {} },
      {
        specialists: { scout: { tools: ['Research', 'engineering'] } },
        research: { searchUrl: urls.web, privateHosts: new URL(urls.web).host },
      },
    );
  });
  beforeEach(() => void (visits.length = 0));
  afterAll(() => servers.forEach((server) => server.close()));

  test('searches and reads without asking, and says which citations it never saw', async () => {
    world.one.willReply(
      callTools(['web_search', { query: 'tea & milk' }]),
      callTools(['fetch_page', { url: `${urls.web}/page` }]),
      says(`[Hot](${urls.web}/page), and [cold](https://made.invalid/up).`),
    );
    const run = await call('dispatch', { specialist: 'researcher', task: 'Tea?' });
    expect(visits).toEqual(['web /search?q=tea+%26+milk&format=json', 'web /page']);
    expect(project.results()[1]).toBe(`Source: ${urls.web}/page\n\nThé is hot`);
    expect(run.note).toBe(`Pages read: ${urls.web}/page\nCited, but never seen: https://made.invalid/up`);
  });

  test('refuses a private address that is not listed: directly, by name and after a redirect', async () => {
    const addresses = [
      urls.inside,
      urls.inside.replace('127.0.0.1', 'localhost'),
      urls.inside.replace('127.0.0.1', '[::ffff:127.0.0.1]'),
      `${urls.web}/away`,
      `${urls.web}/huge`,
    ];
    await dispatch(
      'scout',
      addresses.map((url) => ['fetch_page', { url }]),
    );
    expect(project.results()).toEqual([
      ...Array<unknown>(4).fill(expect.stringContaining('is a private address')),
      expect.stringContaining('over the limit'),
    ]);
    world.one.willReply(callTools(['fetch_page', { url: `${urls.web}/page` }]));
    await (await world.stack.mcp()).call('dispatch', { specialist: 'scout', task: 'Go' });
    expect(visits).toEqual(['web /away', 'web /huge']);
  });

  test('once it has read a file, sends out only what the user wrote or approves', async () => {
    const task = `See ${urls.web}/named.`;
    const run = await dispatch(
      'scout',
      [
        ['read_file', { path: 'secret.txt' }],
        ['fetch_page', { url: `${urls.web}/named` }],
        ['fetch_page', { url: `${urls.web}/?hunter2` }],
        ['web_search', { query: 'tea' }],
        ['fetch_page', { url: `${urls.web}/page` }],
      ],
      { task, cwd: project.root },
    );
    expect([run.status, visits]).toEqual(['waiting', ['web /named']]);
    await call('decide_approval', { approval_id: run.approvalIds![0]!, decision: 'reject' });
    await project.approve((await call('get_run', { run_id: run.id, wait: true })).approvalIds![0]!);
    expect((await call('get_run', { run_id: run.id, wait: true })).status).toBe('finished');
    expect(visits).toEqual(['web /named', 'web /search?q=tea&format=json', 'web /page']);
    world.one.willReply(callTools(['web_search', { query: 'hunter2' }]));
    expect((await call('follow_up', { run_id: run.id, message: 'More' })).status).toBe('waiting');
  });

  test('reads a page whose layout would take any amount of memory', async () => {
    await dispatch('scout', [['fetch_page', { url: `${urls.web}/odd` }]]);
    expect(project.results()[0]).toContain('a | b');
  });

  test('is off in a local-only run', async () => {
    const run = await dispatch('researcher', [], { local_only: true });
    expect([offered(), run.note]).toEqual([['search_memory'], 'This run is local only, so it went without research.']);
  });
});

describe('search', () => {
  const hits = async (query: string) =>
    (await call('search_runs', { query })).hits.map(({ title, by }) => `${title} (${by})`);
  const ask = (task: string, answer: string, more = {}) => (
    world.one.willReply(says(answer)),
    call('dispatch', { specialist: 'builder', task, ...more })
  );

  test('finds words in any form or script, for those who may see them, until they are deleted', async () => {
    await world.configure({ one: {} });
    const { threadId } = await ask('Kettles', 'The xylophones were boiling in the café. 東京の天気は晴れ');
    await ask('Switch', 'xylophone on port 7', { local_only: true });
    const guest = await world.stack.mcp();
    await guest.call('chat_send', { message: 'A guest xylophone' });
    for (const query of ['boils CAFE', '天気', '"boiling" AND (NEAR* -'])
      expect(await hits(query)).toContain('Kettles (words)');
    expect(await hits('xylophone')).toHaveLength(3);
    expect((await guest.call('search_runs', { query: 'xylophone' })).hits.map(({ title }) => title)).toEqual([
      'A guest xylophone',
    ]);

    await dispatch('researcher', [['search_memory', { query: 'xylophone' }]]);
    expect(project.results()[0]).toMatch(/^(?![^]*port 7)[^]*were boiling/);
    await dispatch('researcher', [['search_memory', { query: 'xylophone' }]], { local_only: true });
    expect(project.results()[0]).toContain('port 7');
    const theirs = await guest.call('dispatch', { specialist: 'researcher', task: 'Hi' });
    world.one.willReply(callTools(['search_memory', { query: 'boiling' }]));
    await call('follow_up', { run_id: theirs.id, message: 'Look it up' });
    expect(project.results()).toEqual(['Nothing was found.']);
    await call('chat_delete', { thread_id: threadId });
    expect(await hits('boiling')).toEqual([]);
  });

  test('finds meaning with an embedder, and gives a remote one nothing that is local only', async () => {
    await world.configure({ one: {}, cloud: {} }, { embedding: { backend: 'sky' } });
    world.cloud.meanings = [/dog|puppy/, /car|engine/];
    await ask('Pets', 'The puppy sleeps.');
    await ask('Garage', 'The engine runs.');
    await ask('Kennel', 'A private puppy.', { local_only: true });
    expect(await hits('dog')).toEqual(['Pets (meaning)']);
    expect(world.cloud.embedded.join()).not.toContain('private puppy');
    expect((await call('list_agents', {})).backends.map(({ id }) => id)).toEqual(['one']);

    project.write({
      'kennel.js': 'a puppy',
      ...Object.fromEntries(['1', '2', '3', '4'].map((name) => [`${name}.js`, 'an engine'])),
    });
    world.one.respond = scriptedTeam({ tasks: [{ id: 'dog', files: ['walk.js'] }] });
    await call('run_team', { goal: 'Walk', cwd: project.root, test_command: '' });
    expect(promptOf(world.one.chats.at(-2)!.body)).toContain('<file path="kennel.js">');

    world.cloud.meanings = undefined;
    expect(await call('search_runs', { query: 'sleeps' })).toMatchObject({
      hits: [{ title: 'Pets' }],
      note: expect.stringContaining('Only words'),
    });
  });
});

describe('the official MCP servers', () => {
  const program = (name: string) =>
    join(repository, 'node_modules', '@modelcontextprotocol', `server-${name}`, 'dist', 'index.js');
  const shelf = scratchFolder('shelf');
  const started: Program[] = [];
  /** They listen on every address unless told otherwise. */
  const onLoopback = `data:text/javascript,import net from 'node:net';const {listen}=net.Server.prototype;net.Server.prototype.listen=function(port,done){return listen.call(this,port,'127.0.0.1',done)}`;
  beforeAll(async () => {
    writeFiles(shelf, { 'note.txt': 'On the shelf' });
    const [http, sse] = await Promise.all(
      ['streamableHttp', 'sse'].map(async (transport) => {
        const port = await getPort({ host: '127.0.0.1' });
        const server = new Program(process.execPath, ['--import', onLoopback, program('everything'), transport], {
          env: { PORT: String(port) },
        });
        started.push(server);
        await server.prints(/port \d+/);
        return `http://127.0.0.1:${port}`;
      }),
    );
    const toolServers = {
      files: { command: process.execPath, args: [program('filesystem'), shelf], safe: 'read_text_file', local: true },
      all: { command: process.execPath, args: [program('everything')], env: { GIVEN: 7 }, safe: '*' },
      http: { url: `${http}/mcp`, safe: 'echo' },
      sse: { url: `${sse}/sse`, transport: 'SSE', safe: 'echo' },
      silent: { command: process.execPath, args: ['-e', 'setTimeout(() => {}, 2500)'] },
      broken: { command: process.execPath, args: ['-e', 'console.error("No token given"); process.exit(1)'] },
    };
    await world.configure(
      { one: {} },
      {
        toolServers,
        specialists: {
          clerk: { tools: ['files', 'http'] },
          omni: { tools: ['all', 'http', 'sse'] },
          stuck: { tools: 'broken' },
          slow: { tools: 'silent' },
        },
      },
    );
  });
  afterAll(async () => {
    await Promise.all(started.map((server) => server.end()));
    rmSync(shelf, { recursive: true });
  });
  const read: [string, object] = ['files__read_text_file', { path: join(shelf, 'note.txt') }];

  test('are called over stdio, HTTP and SSE, with a clean environment', async () => {
    await dispatch('omni', [
      ['http__echo', { message: 'a' }],
      ['sse__echo', { message: 'b' }],
      ['all__get-env', {}],
      ['http__echo', {}],
    ]);
    const [a, b, environment, refused] = project.results();
    expect([a, b, refused]).toEqual(['Echo: a', 'Echo: b', expect.stringContaining('message')]);
    expect(JSON.parse(environment!)).toMatchObject({ GIVEN: '7' });
    expect(environment).not.toContain('AGENT_ORCHESTRATOR_HOME');
  });

  test('wait for Approve, marked as not undoable, unless they are listed as safe', async () => {
    const path = join(shelf, 'new.txt');
    const run = await dispatch('clerk', [read, ['files__write_file', { path, content: 'Written' }]]);
    const [approval] = await call('list_approvals', { id: run.approvalIds![0] });
    expect([project.results(), existsSync(path), approval!.warning]).toEqual([
      ['On the shelf'],
      false,
      expect.stringContaining('cannot be undone'),
    ]);
    await project.approve(approval!.id);
    await eventually(() => expect(readFileSync(path, 'utf8')).toBe('Written'));
    expect((await call('get_run', { run_id: run.id, wait: true })).status).toBe('finished');
  });

  test('are never safe for a guest, and join a local-only run only if they are local', async () => {
    world.one.willReply(callTools(read));
    expect((await (await world.stack.mcp()).call('dispatch', { specialist: 'clerk', task: 'Go' })).status).toBe(
      'waiting',
    );
    await dispatch('clerk', [], { local_only: true });
    expect([...new Set(offered().map((name) => name.split('__')[0]))]).toEqual(['files']);
  });

  test('do not hold up the end of a run while they start', async () => {
    const { id } = await call('dispatch', { specialist: 'slow', task: 'Go', wait: false });
    expect((await call('cancel_run', { run_id: id })).status).toBe('cancelled');
  });

  test('say why one does not start', async () => {
    expect((await call('dispatch', { specialist: 'stuck', task: 'Go' })).error).toMatch(
      /tool server broken failed.*No token given/,
    );
    const checked = await call('check_tools', {});
    expect(checked.filter(({ problem }) => problem).map(({ setting }) => setting)).toEqual([
      'toolServers.silent',
      'toolServers.broken',
    ]);
    expect(checked[0]!.tools).toContain('read_text_file');
  });
});
