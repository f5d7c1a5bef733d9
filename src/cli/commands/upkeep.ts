import type { Deleted, PruneOptions } from '../../client.js';
import { action, defineCommand } from '../command.js';
import { withClient } from '../connect.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { answer } from '../terminal/output.js';
import { counted, indented, safe } from '../terminal/text.js';

export const deleteCommand = defineCommand('delete', 'Delete a run that has ended, and free its space', [
  'dplan delete release-7f3k2m',
])
  .argument('<run>', "the run's id")
  .rules(
    "It removes for good the run's executions and those of its planners, its logs, markers and claims, and each " +
      'blob that no other run needs.',
    "It needs no worker, but the workers' config, to find their store. It is safe beside workers and other " +
      'deletions, and can be killed and run again.',
    'Temporal may take a minute to forget the run. Until then `list` and `status` may show it, and its id is ' +
      'taken.',
    'It exits 2 for a run that is open (`run_open`) or unknown (`unknown_run`).',
  )
  .details('Beside a resume', [
    'A resume and a deletion never both succeed. If the resume comes first, the run stays. If not, it is refused, ' +
      'also while a deletion that was killed waits to be run again.',
    '`temporal workflow reset` has no such guard, so do not reset a run that is being deleted.',
  ])
  .details('What stays', [
    'An ended run with a write that may still be going on, as after `temporal workflow terminate`, since a lock ' +
      'may wait on its marker. It stays until the write ends, or the marker is older than ' +
      '`temporal.heartbeat_timeout`.',
    "A note in `removals/` and the run's entries in `resumes/`, until the first deletion after Temporal has " +
      'forgotten the run.',
    'A large plan that was sent in the last 5 minutes and started nothing, until a later `prune`.',
    'On S3, the blobs that a killed command had moved to `trash/`, until a deletion 10 minutes later. A bucket ' +
      'with versioning keeps what is deleted until its lifecycle rules expire it.',
    'The logs, while another namespace of the server has a run with the same id.',
    'For good, the 16-byte marker of a write that was given up unbegun in the last hour, so that a stalled worker ' +
      'cannot still make the write.',
  ])
  .printsJson(
    "`{runs, bytes}`: the ids, and the space freed in the store, without Temporal's database. If something had to " +
      'stay, `kept` has a sentence for each.',
  )
  .action(action(deleteRun));

export const pruneCommand = defineCommand('prune', 'Delete the runs that ended long ago, and free their space', [
  'dplan prune --older-than 30d --dry-run',
  'dplan prune --older-than 30d',
])
  .requiredOption('--older-than <age>', 'how long ago a run must have ended, such as 30d or 12h')
  .option('--dry-run', 'say what would go, and change nothing')
  .rules(
    'It does what `dplan delete` does, and faster than many of those, for the runs of the configured task queue ' +
      'whose last execution ended that long ago. The age needs a unit (`invalid_age`).',
    'Refused plans and the closed workflows of locks of that age go too, and are not listed.',
    "Prune at an age below the namespace's retention. Once Temporal has dropped a run by itself, its blobs are " +
      'still freed, but its logs and markers cannot be found. See [storage](../concepts/storage.md).',
  )
  .printsJson('`{runs, bytes, kept}`, as for `delete`.')
  .action(action(prune));

async function deleteRun(id: string): Promise<ExitCode> {
  const deleted = await withClient((client) => client.get(id).delete());
  return show(deleted, [`Deleted ${safe(id)}, and freed ${size(deleted.bytes)}.`]);
}

async function prune(options: PruneOptions): Promise<ExitCode> {
  const deleted = await withClient((client) => client.prune(options));
  const { runs, bytes } = deleted;
  const [deletes, frees] = options.dryRun ? ['Would delete', 'free'] : ['Deleted', 'freed'];
  const summary = `${deletes} ${counted(runs.length, 'run')}, and ${frees} ${size(bytes)}.`;
  return show(deleted, [summary, ...indented(runs.map(safe))]);
}

function show(deleted: Deleted, lines: string[]): ExitCode {
  answer(deleted, () => [...lines, ...(deleted.kept ?? []).map(safe)]);
  return exitCodes.ok;
}

function size(bytes: number): string {
  if (bytes < 1024) return counted(bytes, 'byte');
  const power = Math.min(4, Math.floor(Math.log2(bytes) / 10));
  return `${(bytes / 1024 ** power).toFixed(1)} ${'KMGT'.charAt(power - 1)}iB`;
}
