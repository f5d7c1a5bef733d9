import type { Command } from 'commander';
import { action, defineCommand } from '../command.js';
import { withClient } from '../connect.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { setJsonMode } from '../terminal/output.js';

export const mcpCommand = defineCommand('mcp', 'Let an agent plan and follow runs, as an MCP server on stdio', [
  'dplan mcp',
  'claude mcp add dplan -- dplan mcp',
])
  .rules(
    'It exits when its input closes, and runs go on. See [the guide](../guides/assistant.md) and [its ' +
      'tools](mcp.md).',
    'Standard output holds only the protocol, with or without `--json`.',
  )
  .action(action(serveAgent));

async function serveAgent(_options: unknown, command: Command): Promise<ExitCode> {
  // JSON mode would divert the protocol to standard error.
  setJsonMode(false);
  const { serve } = await import('../../mcp/server.js');
  await serve(command.parent?.version() ?? '', withClient);
  return exitCodes.ok;
}
