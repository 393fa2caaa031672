import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { eventually } from '../support/eventually.ts';
import { repository, Stack } from '../support/stack.ts';
import { expectAccessible, finishedReply, openGui, openSettings, say } from './support/browser.ts';
import { describeWith } from './support/describe-with.ts';
import { toolPath } from './support/find-tool.ts';
import { Computer } from './support/network.ts';
import { recital, writeRecitingModel } from './support/reciting-model.ts';

const answer = recital.join('');

describeWith(['root', 'ip', 'ss', 'nsenter', 'llama-server', 'chromium'], 'from another computer', () => {
  let workstation: Computer;
  let laptop: Computer;
  let stack: Stack;
  let origin: string;

  const command = (...args: string[]) => [process.execPath, join(repository, 'dist', 'cli.js'), ...args];
  const cli = (...args: string[]) => workstation.run(command(...args), stack.env);
  const onLaptop = (script: string) => laptop.run([process.execPath, '--input-type=module', '--eval', script]);
  const late = (url: string) =>
    onLaptop(`
      const { LateClient } = await import('${pathToFileURL(join(repository, 'test/support/late-client.ts')).href}');
      const late = new LateClient('${url}');
      late.scrollback = undefined;
      console.log(await late.ask('Hello').then((bubbles) => bubbles.at(-1).text, String));`);
  const knock = (host: string, port: number) =>
    onLaptop(`
      const socket = (await import('node:net')).connect(${port}, '${host}', () => (console.log('open'), socket.destroy()));
      socket.on('error', ({ code }) => console.log(code));`);

  beforeAll(async () => {
    [workstation, laptop] = await Computer.pair(['10.77.0.1/24', 'fd77::1/64'], ['10.77.0.2/24', 'fd77::2/64']);
    stack = await Stack.prepare({ env: { PATH: toolPath } });
    origin = `http://10.77.0.1:${stack.port}`;
    await stack.launch(workstation.start(command('start'), stack.env));
    const models = join(stack.stateDir, 'models', 'gguf');
    mkdirSync(models, { recursive: true });
    writeRecitingModel(join(models, 'reciter.gguf'));
    await cli('models', 'start', join(models, 'reciter.gguf'));
  }, 120_000);

  afterAll(async () => {
    await cli('stop');
    await Promise.all([stack.dispose(), workstation.holder.end(), laptop.holder.end()]);
  });

  test('nothing is open until the owner opens it, and Late then waits for one click', async () => {
    expect(await knock('10.77.0.1', stack.port)).toBe('ECONNREFUSED');
    const browser = await workstation.launchBrowser(stack.home);
    try {
      const page = await openGui(browser, stack);
      await openSettings(page, 'Access');
      await page.getByRole('combobox', { name: 'Listen on' }).selectOption('auto');
      await page.getByRole('button', { name: 'Save' }).click();
      await page.getByText(`${origin}/mcp`).waitFor();

      expect(await late(`${origin}/mcp`)).toContain('10.77.0.2 waits to be admitted');
      await page.getByText('Admit 10.77.0.2 as a guest').waitFor();
      await expectAccessible(page);

      await page.getByRole('button', { name: 'Approve' }).click();
      const dismiss = page.getByRole('button', { name: 'Dismiss 10.77.0.2' });
      await dismiss.waitFor();
      expect(await late(`${origin}/mcp`)).toBe(answer);

      await dismiss.click();
      await dismiss.waitFor({ state: 'detached' });
      expect(await late(`${origin}/mcp`)).toContain('waits to be admitted');
    } finally {
      await browser.close();
    }
  });

  test('Late with a client key needs no admission', async () => {
    const url = /http:\/\/10\.77\.0\.1\S+/.exec(await cli('keys', 'create', 'laptop'))![0];
    expect(await late(url)).toBe(answer);
  });

  test('neither the bus nor the engine can be reached', async () => {
    const others = (await workstation.sh('ss --listening --tcp --numeric --processes --no-header'))
      .split('\n')
      .map((line) => /\S+:(\d+) .*\(\("([^"]+)"/.exec(line)!)
      .map(([, port, program]) => ({ port: Number(port), program }))
      .filter(({ port }) => port !== stack.port);
    expect(others.map(({ program }) => program).sort()).toEqual(['llama-server', 'nats-server']);
    for (const { port } of others)
      expect([await knock('10.77.0.1', port), await knock('fd77::1', port)]).toEqual(['ECONNREFUSED', 'ECONNREFUSED']);
    expect([await knock('10.77.0.1', stack.port), await knock('fd77::1', stack.port)]).toEqual([
      'open',
      'ECONNREFUSED',
    ]);
  });

  test('the GUI works there with the token, though the page is not a secure context', async () => {
    const browser = await laptop.launchBrowser(stack.home);
    try {
      const page = await openGui(browser, { origin, token: stack.token });
      await say(page, 'Hello');
      expect(await finishedReply(page)).toBe(answer);
      await page.getByRole('button', { name: 'Copy reply' }).click();
      const composer = page.getByRole('textbox', { name: 'Message' });
      await eventually(async () => {
        await composer.clear();
        await composer.press('Control+V');
        expect(await composer.inputValue()).toBe(answer);
      });
    } finally {
      await browser.close();
    }
  });

  test('it moves to an IPv6 address, follows that away and back, and closes again', async () => {
    await expect(cli('access', 'listen', '10.77.0.2')).rejects.toThrow('not an address of this computer');
    await cli('access', 'listen', 'FD77:0::1');
    await cli('access', 'admit', 'fd77:0:0::2');
    expect(await late(`http://[fd77::1]:${stack.port}/mcp`)).toBe(answer);
    expect(await knock('10.77.0.1', stack.port)).toBe('ECONNREFUSED');

    await workstation.sh('ip address del fd77::1/64 dev eth0');
    expect(await cli('access')).toContain('only loopback is served');
    await workstation.sh('ip address add fd77::1/64 dev eth0 nodad');
    await eventually(async () => expect(await knock('fd77::1', stack.port)).toBe('open'));

    await cli('access', 'listen', 'loopback');
    expect(await knock('fd77::1', stack.port)).toBe('ECONNREFUSED');
  });

  test('a door that the MCP-only process opens is shown to the owner', async () => {
    const second = workstation.start(command('start', '--mcp-only'), {
      ...stack.env,
      AGENT_ORCHESTRATOR_MCP_HOST: 'auto',
    });
    try {
      await second.prints(/MCP +http/);
      expect(await cli('access')).toContain('http://10.77.0.1:8790/mcp');
    } finally {
      await second.end('SIGTERM');
    }
  });
});
