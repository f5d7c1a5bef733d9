import type { RunEvent } from '../../protocol.js';
import { action, defineCommand } from '../command.js';
import { withCaller } from '../connect.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { isJsonMode, printJson } from '../terminal/output.js';

export const eventsCommand = defineCommand('events', "Print a run's audit log, one JSON object a line", [
  'dplan events release-7f3k2m',
  'dplan events release-7f3k2m --follow',
])
  .argument('<run>', "the run's id")
  .option('-f, --follow', 'go on until the run ends; with --json, the list is printed then')
  .rules('Each event has `seq`, `at` and `type`. It exits 0 however the run ended.')
  .printsJson('One list of the events.')
  .action(action(printEvents));

async function printEvents(id: string, { follow = false }: { follow?: boolean }): Promise<ExitCode> {
  const list: RunEvent[] = [];
  const [{ operations }, { perform }] = await Promise.all([
    import('../../operations/index.js'),
    import('../../operations/operation.js'),
  ]);
  await withCaller(async (caller) => {
    for await (const event of await perform(operations.events, { run_id: id, follow }, caller)) {
      if (isJsonMode()) list.push(event);
      else printJson(event);
    }
  });
  if (isJsonMode()) printJson(list);
  return exitCodes.ok;
}
