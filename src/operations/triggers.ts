/** The operations on the config's triggers. */
import { z } from 'zod';
import { limits } from '../limits.js';
import { type Actor, roles } from './actor.js';
import { runOperation } from './operation.js';

const name = z.string().describe("The trigger's name.");
const named = z.strictObject({ name });
const timeForms = "Like 2030-01-31 or 2030-01-31T09:00Z. With no offset, it is in the schedule's time zone.";

function noteOf(deed: string, actor: Actor): string {
  return actor.name === undefined ? deed : `${deed} by ${actor.name}`;
}

export const triggers = runOperation({
  does: 'list the triggers',
  roles,
  input: z.strictObject({}),
  body: (_, { runs }) => runs.triggers.list(),
});

export const triggerTimes = runOperation({
  does: "list a schedule's times",
  roles,
  input: z.strictObject({
    name,
    count: z
      .int()
      .min(1)
      .max(limits.schedules.listedTimes)
      .default(limits.schedules.shownTimes)
      .describe('How many times to list.'),
    from: z.string().optional().describe(`The times are after this, or after now. ${timeForms}`),
  }),
  body: ({ name, count, from }, { runs }) => runs.triggers.nextTimes(name, count, from),
});

export const fireTrigger = runOperation({
  does: 'fire a schedule',
  roles: ['operator'],
  input: named,
  body: ({ name }, { runs }) => runs.triggers.fire(name),
});

export const pauseTrigger = runOperation({
  does: 'pause a schedule',
  roles: ['operator'],
  input: named,
  body: ({ name }, { actor, runs }) => runs.triggers.setPaused(name, true, noteOf('Paused', actor)),
});

export const unpauseTrigger = runOperation({
  does: 'unpause a schedule',
  roles: ['operator'],
  input: named,
  body: ({ name }, { actor, runs }) => runs.triggers.setPaused(name, false, noteOf('Unpaused', actor)),
});

export const backfillTrigger = runOperation({
  does: 'backfill a schedule',
  roles: ['operator'],
  input: z.strictObject({
    name,
    from: z.string().describe(`The start of the range. ${timeForms}`),
    to: z.string().describe('Its end, which is in the range too. A date stands for all of that day.'),
  }),
  body: ({ name, from, to }, { runs }) => runs.triggers.backfill(name, from, to),
});
