// The built command with DPLAN_TOKEN, and the client behind it.
import { once } from 'node:events';
import http from 'node:http';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { connectAs } from '../../src/client.js';
import { resolveConfig } from '../../src/config/index.js';
import { remoteFor } from '../../src/server/api/remote.js';
import { Project } from '../cli/project.js';
import { connect } from '../mcp/agent.js';
import { tokens, useServing } from '../support/serving.js';
import { expr, read, write } from '../support/steps.js';

const site = useServing();
const project = new Project();
const chore = { steps: [{ id: 'a', task: 'Do it' }] };
const configFor = (server) => ({
  temporal: { address: inject('temporalAddress'), task_queue: site.taskQueue },
  server,
});
beforeAll(() => void project.write('dplan.config.json', configFor({ url: site.url })));
afterAll(() => project.remove());

async function dplan(token, ...args) {
  const { code, stdout } = await project.spawn([...args, '--json'], { env: { DPLAN_TOKEN: token } }).ended;
  return { code, ...JSON.parse(stdout) };
}

async function clientWith(token, server, onTestFinished) {
  const config = resolveConfig(configFor(server), site.root);
  const client = await connectAs(undefined, { config }, () => remoteFor(config, token));
  onTestFinished(() => client.close());
  return client;
}

describe.concurrent('with DPLAN_TOKEN', () => {
  test("a command acts as the token's owner, with that role", async () => {
    const run = await dplan(tokens.operator, 'run', project.plan({ steps: [write('a', {}, { approval: true })] }));
    expect(run).toMatchObject({ code: 3, started_by: { name: 'operator', verified: true } });
    expect(await dplan(tokens.viewer, 'abort', run.run_id)).toMatchObject({ code: 4, error: { code: 'forbidden' } });
    const approved = await dplan(tokens.approver, 'approve', run.run_id, 'a', '--by', 'another');
    expect(approved).toEqual({ code: 0, accepted: true, reason: null });
    expect((await site.client.get(run.run_id).result()).decisions).toMatchObject([{ by: 'approver', verified: true }]);
  });

  test("a dry resume is tried as the token's owner", async ({ onTestFinished }) => {
    const { run_id } = await site.client.execute({
      inputs: { n: 1 },
      steps: [write('a'), read('b', { value: expr('inputs.n') })],
    });
    const runOf = async (token) => (await clientWith(token, { url: site.url }, onTestFinished)).get(run_id);
    const [run, inputs] = [await runOf(tokens.operator), { n: 2 }];
    expect(await run.tryResume({ from: 'b', inputs })).toMatchObject({ kept: ['a'], rerun: ['b'] });
    expect((await run.tryResume({ inputs })).refusal).toContain('"n"');
    await expect((await runOf(tokens.viewer)).tryResume()).rejects.toMatchObject({ code: 'forbidden' });
  });

  test.each([
    ['a@1', [], 'a@1'],
    ['*', [], 'a@1'],
    ['a@1', ['--args', '{"name": "b"}'], 'a@2'],
  ])('`approve %s` %j says when more approvals are needed', async (step, flags, open) => {
    const run = await site.client.start({ steps: [write('a', {}, { approval: { count: 2 } })] });
    await run.wait();
    const approve = async (token, ...args) =>
      (await project.spawn(['approve', run.id, ...args], { env: { DPLAN_TOKEN: token } }).ended).stdout;
    expect(await approve(tokens.approver, step, ...flags)).toContain(
      `${open} waits for more approvals.\n  Needs: 2 signed-in people. Approved by approver`,
    );
    expect(await approve(tokens.operator, open)).toMatch(/^Approved a@\d\. [^\n]*\n$/);
  });

  test("an operator's token gives `dplan mcp` an agent's rights and no more", async ({ onTestFinished }) => {
    const agent = await connect({ dir: project.dir, env: { ...project.env, DPLAN_TOKEN: tokens.operator } });
    onTestFinished(() => agent.client.close());
    const { run_id } = await agent.start({ steps: [write('a', {}, { approval: true })] });
    expect((await site.client.get(run_id).status()).started_by).toEqual({ name: 'operator', verified: true });
    expect((await agent.data('complete_task', { run_id, step_id: 'a', output: 1 })).error.code).toBe('needs_person');
    expect((await agent.data('abort_run', { run_id: (await site.client.start(chore)).id })).error.code).toBe(
      'not_own_run',
    );
  });

  test('every change gives what it gives without the server', async ({ onTestFinished }) => {
    const remote = await clientWith(tokens.operator, { listen: new URL(site.url).host }, onTestFinished);
    async function transcript(client, id) {
      const failure = ({ name, code, message, diagnostics }) => ({ name, code, message, diagnostics });
      const opened = ({ attached, resumedAfter, warnings }) => ({ attached, resumedAfter, warnings });
      const bad = { id: 'bad', steps: [{ id: 'b', tool: 'nope' }] };
      const run = await client.start(chore, { id });
      await run.wait();
      const outputs = [
        opened(run),
        opened(await client.start(chore, { id })),
        await client.start(bad).catch(failure),
        await client.start(bad, { id }).catch(failure),
        await client.get('none').abort().catch(failure),
        await run.resume().catch(failure),
        await run.approve('none'),
        await run.approveAll('*'),
        await run.revise(bad),
        await run.send('go', { n: 1e16 }),
        await run.pause(),
        await run.unpause(),
        await run.abort({ reason: 'Enough' }),
        (await run.result()).status,
        await run.pause(),
        opened(await run.resume({ plan: { steps: [read('b')] } })),
        (await run.result()).status,
        (await run.delete()).runs,
      ];
      return JSON.stringify(outputs, null, 1).replaceAll(id, 'ID');
    }
    const [direct, served] = await Promise.all([transcript(site.client, 'way/1'), transcript(remote, 'way/2')]);
    expect(served).toBe(direct);
  });

  test('the token goes nowhere that it should not', async ({ onTestFinished }) => {
    const asked = [];
    const standIn = http.createServer(({ url }, response) => {
      asked.push(url);
      response.writeHead(url.startsWith('/moved') ? 307 : 502, { location: '/elsewhere' }).end('<html>');
    });
    await once(standIn.listen(0, '127.0.0.1'), 'listening');
    const { port } = standIn.address();
    const fails = async (token, server, code, cause) => {
      const error = await (
        await clientWith(token, server, onTestFinished)
      )
        .get('x')
        .abort()
        .catch((each) => each);
      expect(error).toMatchObject({ code, message: expect.stringMatching(cause) });
      expect(error.message).not.toContain(token);
    };
    await fails('s3cret', { url: `http://127.0.0.1:${port}/moved` }, 'invalid_server', /redirect/);
    await fails('s3cret', { url: `http://127.0.0.1:${port}` }, 'server_unreachable', /answered 502/);
    // This address is not loopback's, and would lead to the stand-in if it were tried.
    await fails('s3cret', { url: `http://0.0.0.0:${port}` }, 'invalid_server', /plain http/);
    await fails('s3\ncret', { url: `http://127.0.0.1:${port}` }, 'invalid_token', /line break/);
    expect(asked).toEqual(['/moved/api/runs/x/abort', '/api/runs/x/abort']);
    standIn.close().closeAllConnections();
    await fails('s3cret', { url: `http://127.0.0.1:${port}` }, 'server_unreachable', /did not answer/);
    await fails('s3cret', { listen: '127.0.0.1:0' }, 'invalid_server', /Set server.url/);
    await fails('s3cret', { url: site.url }, 'invalid_token', /refused DPLAN_TOKEN/);
  });
});
