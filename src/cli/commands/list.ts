import { limits } from '../../limits.js';
import { type RunStatus, runStatuses } from '../../protocol.js';
import { action, defineCommand } from '../command.js';
import { withCaller } from '../connect.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { labelOption, type LabelPairs } from '../labels.js';
import { choiceOption, parseCount } from '../options.js';
import { answer, isJsonMode } from '../terminal/output.js';

interface ListOptions {
  status?: RunStatus;
  label?: LabelPairs;
  plan?: string;
  since?: string;
  limit?: number;
}

export const listCommand = defineCommand('list', 'List the runs of the configured task queue, newest first', [
  'dplan list --status awaiting_approval',
  'dplan list --plan billing --label customer=42 --since 7d',
])
  .addOption(choiceOption('--status <status>', 'only runs with this status', runStatuses))
  .addOption(labelOption('only runs with this label'))
  .option('--plan <id>', 'only runs of the plan with this id')
  .option('--since <when>', 'only runs that started since then: an age like 7d, or a date like 2030-01-31')
  .option(
    '--limit <n>',
    `only the newest n (default: ${limits.shownRuns} on a terminal, and otherwise all)`,
    parseCount,
  )
  .rules(
    'A run must have every label that is given, exactly.',
    '`--since` also takes a time, like `2030-01-31T09:00Z`. With no zone it is local time.',
    "The list comes from Temporal's index, which can be a moment behind. A resumed run keeps its starter and its " +
      'place.',
  )
  .printsJson('A list of `{run_id, plan_id, goal, status, started_at, finished_at, labels, started_by}`.')
  .action(action(listRuns));

async function listRuns({ status, label: labels, plan, since, limit }: ListOptions): Promise<ExitCode> {
  const isWatched = process.stdout.isTTY && !isJsonMode();
  const filter = { status, labels, plan, since, limit: limit ?? (isWatched ? limits.shownRuns : undefined) };
  const [{ readFilter }, { list }, { perform }, { runTable }] = await Promise.all([
    import('../../client/run-filter.js'),
    import('../../operations/reading.js'),
    import('../../operations/operation.js'),
    import('../views/runs.js'),
  ]);
  // A mistake must not start the local stack.
  readFilter(filter);
  const { runs, next_cursor } = await withCaller((caller) => perform(list, filter, caller));
  const isNarrowed = (labels ?? plan ?? since) !== undefined;
  const none = isNarrowed
    ? 'No run matches.'
    : status
      ? `No run is ${status}.`
      : 'No runs yet. Start one: dplan run PLAN';
  const more =
    isWatched && next_cursor !== null ? [`… and older runs. For more, add --limit ${runs.length * 10}.`] : [];
  answer(runs, () => (runs.length > 0 ? [...runTable(runs), ...more] : [none]));
  return exitCodes.ok;
}
