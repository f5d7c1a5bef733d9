import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { PlanClient } from '../client.js';
import { type Actor, osUser } from '../operations/actor.js';
import { safe } from '../protocol/safe-text.js';
import { agent } from './agent.js';
import { Follower } from './follower.js';
import { instructions } from './instructions.js';
import { Person, type WithClient } from './person.js';
import { addTools } from './tools.js';
import { ExactTransport } from './transport.js';

type Connect = <T>(use: (client: PlanClient) => Promise<T>, options: { refresh?: boolean; actor: Actor }) => Promise<T>;

/** Serves one client on standard input and output, until the input closes. */
export function serve(version: string, connect: Connect): Promise<void> {
  const asAgent: WithClient = (use, options) => connect(use, { ...options, actor: agent });
  const asPerson: WithClient = (use, options) => connect(use, { ...options, actor: osUser('approver') });
  return new Promise((resolve) => {
    serveStdio(
      ({ era }) => {
        const server = new McpServer({ name: 'dplan', version }, { instructions });
        const follower = new Follower(asAgent, new Person(server, era, asPerson));
        addTools(server, follower, asAgent);
        return server;
      },
      {
        transport: new ExactTransport(resolve),
        onerror: (error) => process.stderr.write(`dplan mcp: ${safe(error.message)}\n`),
      },
    );
  });
}
