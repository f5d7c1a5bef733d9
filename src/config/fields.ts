/** The values that several sections of the config take. */
import { z } from 'zod';
import { ExpressionError, type Reference } from '../expression/index.js';
import type { Path } from '../plan/path.js';

export const text = z.string().min(1);

/** A list, for which one item may stand. */
export function oneOrMore<Item extends z.ZodType>(
  item: Item,
): z.ZodType<z.output<Item>[], z.input<Item> | z.input<Item>[]> {
  return z.union([item, z.array(item)]).transform((given) => (Array.isArray(given) ? given : [given]));
}

/** Reports an expression that cannot be parsed, or that reads a name other than `readable`. */
export function checkReads(readable: string, references: () => Reference[], path: Path, ctx: z.RefinementCtx): void {
  const report = (message: string, hint: string | null): void =>
    ctx.addIssue({ code: 'custom', path: [...path], message, params: { hint }, continue: true });
  try {
    const other = references().find(({ name }) => name !== readable);
    if (other) report(`"${other.name}" cannot be read here.`, `Read only "${readable}", and put text in quotes.`);
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    report(error.message, error.hint);
  }
}
