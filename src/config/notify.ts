import { z } from 'zod';
import { stringsIn } from '../plan/path.js';
import { jsonObject } from '../plan/schema-fields.js';
import type { JsonObject, NoticeKind } from '../protocol.js';
import { checkReads, inAnyCase, oneOrMore, referencesIn, text } from './fields.js';

export interface NotifyEntry {
  on: NoticeKind[];
  tool: string;
  args: JsonObject;
}

const kind = z.enum(['request', 'completed', 'failed']);

const names = new Map([
  ['event', null],
  ['secrets', null],
]);

const args = jsonObject.superRefine((given, ctx) => {
  for (const [template, path] of stringsIn(given, [])) checkReads(names, () => referencesIn(template), path, ctx);
});

export const notifySchema = z.array(
  z.strictObject({ on: oneOrMore(inAnyCase(kind)).default(kind.options), tool: text, args: args.default({}) }),
);
