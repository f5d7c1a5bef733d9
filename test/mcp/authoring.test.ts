import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { expressionGuide } from '../../src/expression/guide.js';
import { dplan, Project } from '../cli/project.js';
import { connect, echo } from './agent.js';

const project = new Project();
let agent;
beforeAll(async () => (agent = await connect(project)));
afterAll(async () => {
  await agent.client.close();
  await project.remove();
});

test('a plan can be written and checked with no server', async () => {
  expect((await agent.client.listTools()).tools).toHaveLength(12);
  const { tools } = await agent.data('list_tools', { search: 'filesystem.write_file' });
  expect(tools).toMatchObject([{ name: 'filesystem.write_file', effect: 'write', gates: [{ source: 'default' }] }]);
  expect(await agent.data('get_plan_schema')).toMatchObject({
    schema: { properties: { steps: {} } },
    expressions: expressionGuide,
  });
  const example = /\{"on_failure".*?"output".*?"\}/s.exec(agent.client.getInstructions())[0];
  expect(await agent.data('validate_plan', { plan: example })).toEqual({ valid: true, diagnostics: [] });
  expect(await agent.data('validate_plan', { plan: 'steps:\n  - id: a\n    tool: ecko\n' })).toMatchObject({
    valid: false,
    diagnostics: [{ code: 'unknown_tool', line: 3, hint: expect.stringContaining('echo') }],
  });
  expect(fs.existsSync(path.join(project.dir, '.dplan'))).toBe(false);
});

test('a module is never run', async () => {
  const source = `import fs from 'node:fs'; fs.writeFileSync('ran', ''); export default { steps: [] };`;
  for (const plan of [source, `./${project.write('plan.mjs', source)}`])
    expect((await agent.data('validate_plan', { plan })).valid).toBe(false);
  expect(fs.existsSync(path.join(project.dir, 'ran'))).toBe(false);
});

test('text is never taken for a path', async () => {
  const { valid, diagnostics } = await agent.data('validate_plan', { plan: project.plan({ steps: [echo('a')] }) });
  expect([valid, diagnostics[0].message]).toEqual([false, 'This text is not a plan.']);
});

test('a module that exits is reported, and its mended form counts at once', async () => {
  const tools = fs.readFileSync(path.join(project.dir, 'tools.mjs'), 'utf8');
  project.write('tools.mjs', 'process.exit(1);');
  expect((await agent.data('list_tools')).error.code).toBe('invalid_config');
  project.write('tools.mjs', tools);
  expect((await agent.data('list_tools', { search: 'repeat repeat' })).total).toBe(1);
});

test('standard output holds only the protocol, and the end of the input ends the server', async () => {
  project.write('tools.mjs', `import fs from 'node:fs'; console.log('a'); fs.writeSync(1, 'b'); export default [];`);
  const server = spawn(process.execPath, [dplan, 'mcp'], { cwd: project.dir, env: project.env });
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'plain', version: '1' } };
  send({ id: 1, method: 'initialize', params: hello });
  send({ id: 2, method: 'tools/call', params: { name: 'list_tools', arguments: {} } });
  const exit = once(server, 'exit');
  const replies = [];
  for await (const line of createInterface({ input: server.stdout })) {
    if (replies.push(JSON.parse(line)) === 2) server.stdin.end();
  }
  const { content, structuredContent } = replies[1].result;
  expect(structuredContent.total).toBeGreaterThan(0);
  expect(JSON.parse(content[0].text)).toEqual(structuredContent);
  expect([replies.length, await exit]).toEqual([2, [0, null]]);
});

test('long integers keep their digits, in arguments and as ids', async () => {
  const server = spawn(process.execPath, [dplan, 'mcp'], { cwd: project.dir, env: project.env });
  const exit = once(server, 'exit');
  const hello = '{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"plain","version":"1"}}';
  const call = '{"name":"validate_plan","arguments":{"plan":{"steps":[{"id":"a","tool":1234567890123456789}]}}}';
  const requests = [
    ['1', 'initialize', hello],
    ['9007199254740993', 'tools/call', call],
    ['"9007199254740995"', 'ping', '{}'],
  ];
  for (const [id, method, params] of requests)
    server.stdin.write(`{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}\n`);
  const lines = [];
  for await (const line of createInterface({ input: server.stdout })) if (lines.push(line) === 3) server.stdin.end();
  const replies = requests.map(([id]) => lines.find((line) => new RegExp(`"id":${id}[,}]`).test(line)));
  expect(replies).not.toContain(undefined);
  expect(JSON.parse(replies[1]).result.structuredContent.diagnostics).toMatchObject([
    { code: 'unknown_tool', message: expect.stringContaining('"1234567890123456789"') },
  ]);
  expect(await exit).toEqual([0, null]);
});
