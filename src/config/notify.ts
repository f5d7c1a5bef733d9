import { z } from 'zod';
import { analyseTemplate, type Reference } from '../expression/index.js';
import { stringsIn } from '../plan/path.js';
import { jsonObject } from '../plan/schema-fields.js';
import type { JsonObject, NoticeKind } from '../protocol.js';
import { checkReads, oneOrMore, text } from './fields.js';

export interface NotifyEntry {
  on: NoticeKind[];
  tool: string;
  args: JsonObject;
}

const kind = z.enum(['request', 'completed', 'failed']);

function referencesIn(template: string): Reference[] {
  return analyseTemplate(template).expressions.flatMap(({ references }) => references);
}

const args = jsonObject.superRefine((given, ctx) => {
  for (const [template, path] of stringsIn(given, [])) checkReads('event', () => referencesIn(template), path, ctx);
});

export const notifySchema = z.array(
  z.strictObject({ on: oneOrMore(kind).default(kind.options), tool: text, args: args.default({}) }),
);
