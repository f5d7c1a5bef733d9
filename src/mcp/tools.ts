import type { McpServer } from '@modelcontextprotocol/server';
import { addAuthoringTools } from './authoring-tools.js';
import { addDeclaredTools } from './declared-tools.js';
import type { Follower } from './follower.js';
import { addLogTool } from './log-tool.js';
import type { WithClient } from './person.js';
import { addRunTools } from './run-tools.js';

/** Every tool of the server. The reference lists them by this too. */
export function addTools(server: McpServer, follower: Follower, withClient: WithClient): void {
  addAuthoringTools(server);
  addRunTools(server, follower, withClient);
  addLogTool(server, withClient);
  addDeclaredTools(server, follower, withClient);
}
