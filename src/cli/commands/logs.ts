import { limits } from '../../limits.js';
import type { LogLine } from '../../protocol/logs.js';
import { action, defineCommand } from '../command.js';
import { withCaller } from '../connect.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { isJsonMode, print, printJsonList, warn } from '../terminal/output.js';
import { safe } from '../terminal/text.js';
import { LogView } from '../views/logs.js';

export const logsCommand = defineCommand(
  'logs',
  "Print what a run's tools logged, its commands printed and its models said",
  ['dplan logs release-7f3k2m', 'dplan logs release-7f3k2m build --follow'],
)
  .argument('<run>', "the run's id")
  .argument('[step]', 'only this step, with its instances and sub-steps')
  .option('-f, --follow', 'go on until the run ends; with --json, the list is printed then')
  .rules(
    'A row has the time, the step, the attempt if it is not the first, the stream and the text.',
    '`stdout` and `stderr` hold what a command prints. `log` holds what a tool gives `ctx.log`, and what code ' +
      "prints. `prompt`, `reply` and `reasoning` are a model's.",
    "The judge and the planner are named like steps: `STEP/@judge`, `@judge` for the goal's criteria, " +
      "`STEP/@planner` for a step with a goal, and `@planner` for the run's own planning. An undo logs under the " +
      'step that it undoes.',
    "Logs are in the store, and never in Temporal. Reading them takes the workers' `storage`, and no worker.",
  )
  .details('What is kept', [
    'A line can be read within a second, and stays until the run is deleted. A timeout or an abort loses none, ' +
      'and a killed worker less than its last second.',
    'An attempt keeps its first and last 5 MiB, over all its streams.',
    'Secrets are masked, also when they are printed in pieces. Text that may begin one is held back until the ' +
      'next text rules that out.',
    'Every call keeps its lines through retries, polls and resumes, so attempt numbers may repeat.',
    "A fault of the store fails no step. The worker warns, and tries again until a minute after the attempt's " +
      'last line. A store that hangs delays a step that logs by up to 5 s.',
    "Lines are in the order of the workers' clocks. Bytes that are not UTF-8 become U+FFFD.",
    "A tool's own `console.log` belongs to no step. It goes to [the worker's](#worker) output, as do the lines of " +
      'a `notify` tool.',
  ])
  .details('Models', [
    '`prompt` has the system prompt, an empty line, and the prompt as it was sent, with its schema and feedback. ' +
      "Further messages each follow a line with their role. Files are only named, and an agent's turn logs only its " +
      'new messages.',
    '`reasoning` has what the provider marks as such, and a `<think>` block that opens the reply. `reply` has the ' +
      'rest, even if the attempt then fails, and the calls that an agent chose.',
    "Whoever may read a run's logs can read all three.",
    'With a store on disk, each piece of a reply reaches a follower within 250 ms. A row is printed when its line ' +
      'ends, or when nothing has come for 2 s.',
  ])
  .printsJson(
    'A list of `{at, step_id, attempt, stream, text}`. `partial: true` marks a line that had not ended, and the ' +
      'next of its stream goes on from it. `cut_bytes` marks the line that stands for a cut. Later releases may add ' +
      'streams.',
  )
  .action(action(printLogs));

async function printLogs(id: string, step: string | undefined, options: { follow?: boolean }): Promise<ExitCode> {
  const [{ operations }, { perform }] = await Promise.all([
    import('../../operations/index.js'),
    import('../../operations/operation.js'),
  ]);
  await withCaller(async (caller) => {
    const lines = await perform(
      operations.logs,
      { run_id: id, step_id: step, follow: options.follow ?? false },
      caller,
    );
    if (isJsonMode()) return printAsJson(lines);
    if ((await printRows(lines)) > 0) return;
    const store = safe(caller.runs.temporal.store.name);
    warn([
      `No lines were found in ${store}. If you expected some, check that \`storage\` is the same as the workers'.`,
    ]);
  });
  return exitCodes.ok;
}

async function printAsJson(lines: AsyncIterable<LogLine>): Promise<void> {
  const list: LogLine[] = [];
  for await (const line of lines) list.push(line);
  printJsonList(list);
}

/** Gives the count of lines. Those that come together are printed together, since a write costs more than a line. */
async function printRows(lines: AsyncIterable<LogLine>): Promise<number> {
  const view = new LogView();
  const rows: string[] = [];
  const flush = (): void => print(rows.splice(0));
  const flushAll = (): void => print([...rows.splice(0), ...view.rest()]);
  const stalled = setTimeout(flushAll, limits.logs.stalledMs);
  let count = 0;
  try {
    for await (const line of lines) {
      count++;
      stalled.refresh();
      if (rows.length === 0) setImmediate(flush);
      rows.push(...view.rows(line));
    }
  } finally {
    clearTimeout(stalled);
    flushAll();
  }
  return count;
}
