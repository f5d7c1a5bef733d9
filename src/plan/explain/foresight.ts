/** Evaluates what can be known before a run: whatever reads only literals and the inputs at hand. */
import { expand, ExpressionError, LazyObject, type Scope } from '../../expression/index.js';
import type { Json, JsonObject } from '../../protocol.js';

/** Undefined stands for a value that only the run will have. */
export type Foreseen = ReadonlyMap<string, Json | undefined>;

class NotYetKnown extends Error {}

export function foresee<Value>(compute: () => Value): Value | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof ExpressionError || error instanceof NotYetKnown) return undefined;
    throw error;
  }
}

export function foreseeEach(args: JsonObject | undefined, scope: Scope): Foreseen {
  return new Map(Object.entries(args ?? {}).map(([name, value]) => [name, foresee(() => expand(value, scope))]));
}

/** Reading an unknown value gives up on the expression, so that `get` cannot take it for a missing one. */
export function partlyKnown(values: Foreseen): LazyObject {
  return new LazyObject(
    () => [...values.keys()],
    (name) => {
      if (values.has(name) && values.get(name) === undefined) throw new NotYetKnown();
      return values.get(name);
    },
  );
}
