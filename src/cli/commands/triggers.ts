import { InvalidArgumentError, Option } from 'commander';
import { limits } from '../../limits.js';
import { action, defineCommand } from '../command.js';
import type { ExitCode } from '../exit.js';
import { ArgumentError } from '../failure.js';
import { parseCount } from '../options.js';

interface TriggerOptions {
  now?: boolean;
  pause?: boolean;
  unpause?: boolean;
  backfill?: string[];
  next?: number;
  from?: string;
}

const deeds = ['now', 'pause', 'unpause', 'backfill', 'next'];

function deed(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.conflicts(deeds.filter((other) => other !== option.name()));
}

function parseTimesCount(text: string): number {
  const { listedTimes } = limits.schedules;
  if (parseCount(text) <= listedTimes) return Number(text);
  throw new InvalidArgumentError(`Ask for at most ${listedTimes}, and for later ones with --from.`);
}

export const triggersCommand = defineCommand('triggers', 'List the triggers, with their next times and last runs', [
  'dplan triggers',
])
  .rules(
    'A schedule is `active`, `paused`, or `missing` until a worker has made it. It is `outdated` while it differs ' +
      'from this config. See [triggers](../guides/triggers.md).',
  )
  .printsJson(
    'A list of `{name, kind, plan, state, next_times, last_run}`, each with its `schedule` or `webhook`. A ' +
      'schedule also has `outdated`, `queued` if firings wait for their turn, and in `skipped` and `missed` how ' +
      'many `overlap` and `catch_up` have dropped.',
  )
  .action(action(listTriggers));

export const triggerCommand = defineCommand('trigger', 'Fire, pause or backfill a schedule, or list its times', [
  'dplan trigger nightly --now',
  'dplan trigger nightly --next 5',
  'dplan trigger nightly --backfill 2026-03-01 2026-03-07',
])
  .argument('<name>', "the trigger's name")
  .addOption(deed('--now', 'start a run now, if the overlap allows it'))
  .addOption(deed('--pause', 'start no runs until --unpause'))
  .addOption(deed('--unpause', 'go on from the next time'))
  .addOption(deed('--backfill <times...>', 'FROM TO: run each time in this range that has no run'))
  .addOption(deed('--next <n>', 'list the next n times').argParser(parseTimesCount))
  .option('--from <time>', 'with --next: list the times after this one')
  .rules(
    'A time is written like `2030-01-31`, `2030-01-31T09:00` or `2030-01-31T09:00Z`. With no offset, it is in the ' +
      "schedule's zone.",
    '`--now` fires even while paused. It exits 4 if `overlap` skips the firing.',
    '`--pause` lets open runs and a backfill go on. Times that pass meanwhile are not made up.',
    '`--backfill` takes at most 500 times. Both ends are in the range, and a date at the end stands for all of ' +
      'that day. A time whose run failed is left alone: resume that. One whose run was deleted, or has passed ' +
      "Temporal's retention, runs again.",
  )
  .details('Backfills', [
    'With `overlap: allow` the runs start at once. Otherwise Temporal runs them one at a time, oldest first, ' +
      'after the command has returned. Under `skip`, a firing that falls due meanwhile is skipped.',
    'While firings wait for their turn, another backfill is refused. To drop them, start a worker without the ' +
      'trigger, which removes the schedule.',
  ])
  .printsJson(
    'For `--now`, `{accepted, reason, outcome, run_id, open_runs}`, where `outcome` is `started`, `queued` or ' +
      '`skipped`. For `--pause` and `--unpause`, the trigger. For `--next`, up to 1,000 times in UTC. For ' +
      '`--backfill`, `{runs, left_alone}`, each a list of `{time, run_id}`.',
  )
  .action(action(steer));

async function listTriggers(): Promise<ExitCode> {
  return (await import('../triggering.js')).listTriggers();
}

async function steer(name: string, { now, pause, unpause, backfill, next, from }: TriggerOptions): Promise<ExitCode> {
  if (from !== undefined && next === undefined) throw new ArgumentError('--from goes with --next, like --next 5.');
  const { fire, setPaused, fill, listTimes } = await import('../triggering.js');
  if (now) return fire(name);
  if (pause ?? unpause) return setPaused(name, pause === true);
  if (next !== undefined) return listTimes(name, next, from);
  if (!backfill) throw new ArgumentError('Say what to do: --now, --pause, --unpause, --backfill FROM TO or --next N.');
  const [first, last, ...more] = backfill;
  if (first !== undefined && last !== undefined && more.length === 0) return fill(name, first, last);
  throw new ArgumentError('--backfill takes two times, like 2026-03-01 2026-03-07T12:00. Quote one that has a space.');
}
