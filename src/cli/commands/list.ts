import { type RunStatus, runStatuses } from '../../protocol.js';
import { action, defineCommand } from '../command.js';
import { withClient } from '../connect.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { choiceOption } from '../options.js';
import { answer } from '../terminal/output.js';

export const listCommand = defineCommand('list', 'List the runs of the configured task queue', [
  'dplan list --status awaiting_approval',
])
  .addOption(choiceOption('--status <status>', 'only runs with this status', runStatuses))
  .action(action(listRuns));

async function listRuns({ status }: { status?: RunStatus }): Promise<ExitCode> {
  const runs = await withClient((client) => client.list({ status }));
  const { runTable } = await import('../views/runs.js');
  const none = status ? `No run is ${status}.` : 'No runs yet. Start one: dplan run PLAN';
  answer(runs, () => (runs.length > 0 ? runTable(runs) : [none]));
  return exitCodes.ok;
}
