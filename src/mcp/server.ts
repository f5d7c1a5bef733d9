import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { limits } from '../limits.js';
import { safe } from '../protocol/safe-text.js';
import { addAuthoringTools } from './authoring-tools.js';
import { Follower } from './follower.js';
import { instructions } from './instructions.js';
import { Person, type WithClient } from './person.js';
import { addRunTools } from './run-tools.js';

/** `serveStdio` takes `onclose` for itself, so the end is seen here. */
class EndingTransport extends StdioServerTransport {
  constructor(private readonly onEnd: () => void) {
    super(process.stdin, process.stdout, { maxBufferSize: limits.mcp.messageBytes });
  }

  override async close(): Promise<void> {
    await super.close();
    this.onEnd();
  }
}

/** Serves one client on standard input and output, until the input closes. */
export function serve(version: string, withClient: WithClient): Promise<void> {
  return new Promise((resolve) => {
    serveStdio(
      ({ era }) => {
        const server = new McpServer({ name: 'dplan', version }, { instructions });
        addAuthoringTools(server);
        addRunTools(server, new Follower(withClient, new Person(server, era, withClient)), withClient);
        return server;
      },
      {
        transport: new EndingTransport(resolve),
        onerror: (error) => process.stderr.write(`dplan mcp: ${safe(error.message)}\n`),
      },
    );
  });
}
