/** A trigger's `schedule`. */
import { z } from 'zod';
import { parseDuration } from '../expression/index.js';
import { didYouMean, nearest } from '../expression/nearest.js';
import { limits } from '../limits.js';
import { durationSchema } from '../plan/schema-fields.js';
import { quote } from '../plan/wording.js';
import { type Cron, type Fault, readCron } from './cron.js';
import { inAnyCase, markdown, text } from './fields.js';

export interface Schedule {
  times: { cron: Cron } | { everyMs: number };
  timezone: string;
  overlap: 'skip' | 'queue' | 'allow';
  catchUpMs: number;
}

function refuse({ message, hint }: Fault, ctx: z.RefinementCtx): never {
  ctx.addIssue({ code: 'custom', message, params: { hint } });
  return z.NEVER;
}

const cron = text.transform((line, ctx) => {
  const read = readCron(line);
  return 'hint' in read ? refuse(read, ctx) : read;
});

function isZone(name: string): boolean {
  try {
    new Intl.DateTimeFormat('en', { timeZone: name });
    return true;
  } catch {
    return false;
  }
}

function zoneHint(given: string): string {
  const zones = Intl.supportedValuesOf('timeZone');
  const cityOf = (zone: string): string => zone.slice(zone.lastIndexOf('/') + 1);
  const city = nearest(cityOf(given), zones.map(cityOf));
  const inCity = zones.find((zone) => cityOf(zone) === city);
  return didYouMean(inCity ?? given, zones) ?? 'Name a region and a city, like "Europe/Berlin", or "UTC".';
}

const timezone = text.transform((given, ctx) => {
  if (/^(utc|gmt)$/i.test(given)) return 'UTC';
  // Node would take BST for Bangladesh, and EST for a zone with no summer time.
  if (/^([a-z]{1,3}|[a-z]{2}[sd]t|(utc|gmt)? ?[+-][\d:]+)$/i.test(given)) {
    const hint = 'An abbreviation or an offset does not say when the clocks change. Write it like "Europe/Berlin".';
    return refuse({ message: `${quote(given)} is not the name of a time zone.`, hint }, ctx);
  }
  if (isZone(given)) return given;
  return refuse({ message: `No time zone is named ${quote(given)}.`, hint: zoneHint(given) }, ctx);
});

const milliseconds = durationSchema.transform((given) => parseDuration(given) ?? 0);
const { leastCatchUpMs, catchUpMs } = limits.schedules;

const aboutCron = {
  description: 'Five fields, in quotes: minute, hour, day of the month, month, day of the week.',
  details: markdown(
    'A field takes lists, ranges, steps and names, as in `*/15 9,17 * jan,jul mon-fri`. Sunday is `sun`, `0` or',
    '`7`. If neither day field is `*`, either is enough: `0 0 13 * fri` fires on each 13th and each Friday.',
    '`@hourly`, `@daily`, `@weekly`, `@monthly` and `@yearly` work too. Seconds, years, `L`, `W`, `#` and a date',
    'that never comes are refused.',
  ),
};

const aboutTimezone = {
  description: 'A name such as `America/New_York`. Abbreviations and offsets are refused.',
  details: markdown(
    'When the clocks go forward, a job that names its hours, like `30 2 * * *`, runs once at the end of the gap.',
    'When they go back, it runs at the first 02:30. A job for every hour keeps its pace through both.',
    '',
    'Temporal alone would skip or repeat such runs. So each starting worker spells out the changes from three years',
    'back to ten ahead, with the zone data of its Node.js, and the Web UI shows a long list of calendars.',
  ),
};

const aboutOverlap = {
  description: 'What becomes of a firing if the last run has not ended.',
  details: markdown(
    'A run that waits for a person has not ended. One that was resumed does not count: give the plan a `lock` for',
    'that.',
  ),
};

export const scheduleSchema = z
  .strictObject({
    cron: cron.optional().meta(aboutCron),
    every: milliseconds
      .refine((ms) => ms > 0 && ms % 1000 === 0, 'must be whole seconds, and 1s or more')
      .optional()
      .meta({
        title: 'duration',
        description:
          'In place of `cron`: an interval of whole seconds. It counts from 1970 in UTC, so `1d` is at midnight ' +
          'UTC whatever `timezone` is.',
      }),
    timezone: timezone.default('UTC').meta(aboutTimezone),
    overlap: inAnyCase(z.enum(['skip', 'queue', 'allow']))
      .default('skip')
      .meta(aboutOverlap),
    catch_up: milliseconds
      .refine((ms) => ms >= leastCatchUpMs, `must be ${leastCatchUpMs / 1000}s or more, the least that Temporal takes`)
      .prefault(`${catchUpMs / 60_000}m`)
      .meta({
        title: 'duration',
        description: 'How late a firing may be after Temporal was down. Later ones are dropped. At least `10s`.',
      }),
  })
  .transform(({ cron, every, timezone, overlap, catch_up: catchUpMs }, ctx): Schedule => {
    if (cron && every) return refuse({ message: 'A schedule has "cron" or "every".', hint: 'Remove one.' }, ctx);
    const times = cron ? { cron } : every && { everyMs: every };
    if (times) return { times, timezone, overlap, catchUpMs };
    return refuse({ message: 'The schedule has no times.', hint: "Add `cron: '0 2 * * *'` or `every: 15m`." }, ctx);
  });
