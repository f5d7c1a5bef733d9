/** The values that several sections of the config take. */
import { z } from 'zod';
import { analyseTemplate, ExpressionError, type Reference } from '../expression/index.js';
import type { Names } from '../plan/check/expression-field.js';
import type { Path } from '../plan/path.js';
import { listOf, nameHint, quote } from '../plan/wording.js';

export const text = z.string().min(1);

/** The `details` of a field: its rules, for the reference. Links start from docs/reference/. */
export const markdown = (...lines: string[]): string => lines.join('\n');

/** A URL that paths are added to. */
export function baseUrl(example: string): z.ZodString {
  return z.string().refine((given) => /^https?:\/\/[^\s@?#]+$/.test(given) && URL.canParse(given), {
    error: `must be an http or https URL without credentials, such as ${example}`,
  });
}

export function inAnyCase<Choice extends string>(choice: z.ZodType<Choice, string>): z.ZodType<Choice, string> {
  return z.string().toLowerCase().pipe(choice);
}

/** A list, for which one item may stand. */
export function oneOrMore<Item extends z.ZodType>(
  item: Item,
): z.ZodType<z.output<Item>[], z.input<Item> | z.input<Item>[]> {
  return z.union([item, z.array(item)]).transform((given) => (Array.isArray(given) ? given : [given]));
}

export function referencesIn(template: string): Reference[] {
  return analyseTemplate(template).expressions.flatMap(({ references }) => references);
}

/** Reports an expression that cannot be parsed, or that reads what is not in `readable`. */
export function checkReads(readable: Names, references: () => Reference[], path: Path, ctx: z.RefinementCtx): void {
  const report = (message: string, hint: string | null): void =>
    ctx.addIssue({ code: 'custom', path: [...path], message, params: { hint }, continue: true });
  try {
    for (const {
      name,
      path: [key],
    } of references()) {
      const keys = readable.get(name);
      if (keys === undefined) {
        const names = listOf([...readable.keys()].map(quote), 'or');
        return report(`"${name}" cannot be read here.`, `Read only ${names}, and put text in quotes.`);
      }
      if (keys && key !== undefined && !keys.includes(String(key))) {
        return report(`"${name}" has no ${quote(key)}.`, nameHint(String(key), keys) ?? null);
      }
    }
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    report(error.message, error.hint);
  }
}
