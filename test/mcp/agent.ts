// The MCP SDK's client, connected to the built `dplan mcp` of a project.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, inject } from 'vitest';
import { dplan, Project } from '../cli/project.js';

/** With `answer`, the client supports elicitation. */
export async function connect(project, { answer = null, modern = false } = {}) {
  const client = new Client(
    { name: 'test', version: '1' },
    {
      capabilities: answer ? { elicitation: {} } : {},
      versionNegotiation: { mode: modern ? { pin: '2026-07-28' } : 'legacy' },
    },
  );
  const questions = [];
  if (answer) {
    client.setRequestHandler('elicitation/create', ({ params }, context) => {
      questions.push(params);
      return answer(params, context.mcpReq.signal);
    });
  }
  const server = { command: process.execPath, args: [dplan, 'mcp'], cwd: project.dir, env: project.env };
  await client.connect(new StdioClientTransport({ ...server, stderr: 'ignore' }));
  const call = (name, args = {}, options = {}) => client.callTool({ name, arguments: args }, options);
  const data = async (name, args = {}) => (await call(name, args)).structuredContent;
  const start = (plan, more = {}) => data('start_plan', { plan, wait: true, ...more });
  return { client, call, data, start, questions };
}

/** A project with a real worker, whose agents are closed at the end. */
export function useWorker() {
  const project = new Project({ TEMPORAL_ADDRESS: inject('temporalAddress') });
  const agents = [];
  beforeAll(() => project.startWorker());
  afterAll(async () => {
    await Promise.all(agents.map(({ client }) => client.close()));
    await project.remove();
  });
  async function newAgent(options = {}) {
    const agent = await connect(project, options);
    agents.push(agent);
    return agent;
  }
  return { project, newAgent };
}

export const echo = (id, args = {}, fields = {}) => ({ id, tool: 'echo', args, ...fields });
export const broken = (id) => ({ id, tool: 'fail', args: { message: `${id} broke` } });
