import type { Plan } from '../plan/schema.js';
import type { TypedPlan } from './plan-types.js';
import type { CallsOf, ToolSet } from './tool-types.js';

/** The first branch is never taken. It has `Written` inferred, while the plan is still searched for unknown fields. */
type Inferring<Written, Calls> = [Written] extends [never] ? Written : NoInfer<TypedPlan<Calls, Written>>;

/**
 * Has the compiler check a plan, and returns it as it is. It needs TypeScript 5.4 or later.
 *
 * - `definePlan<typeof tools>()({…})` checks tool names, arguments, `needs`, and that each step has one action.
 * - `definePlan<typeof tools>({…})` does not check `needs`. It suits a revision, which may need steps that it does not
 *   list.
 * - `definePlan({…})` checks only actions and `needs`.
 *
 * `tools` is the list that your module exports. One that is typed `Tool[]`, or holds a plain `Tool`, has lost its
 * names, and any name passes: write `satisfies Tool[]`. Built-in tools are known. Add others by name, with any
 * arguments, as ``typeof tools | `tracker.${string}` ``.
 *
 * Arguments are held to what a zod `input` takes. Of a JSON Schema written in place, `type`, `enum`, `const`, `items`,
 * `properties`, `required` and `additionalProperties: false` count. An expression in plain quotes may stand for any
 * value. The checks reach into inline sub-plans, `undo` and an agent's `tools`. Add `as const` to a step that you build
 * outside the call. In a long message, the last line names the fault.
 *
 * A plan must be JSON. A field that is `undefined` is dropped, a zod schema becomes a JSON Schema, and a function or an
 * instance of a class is refused. Commands load a `.ts`, `.mts`, `.js` or `.mjs` file's default export with no build
 * and no check of its types, and send what it prints to standard error. `validate --fix` leaves such a file alone.
 */
export function definePlan<Tools extends ToolSet = string>(): <const Written>(
  plan: Inferring<Written, CallsOf<Tools>>,
) => Plan;
/**
 * `definePlan<typeof tools>({…})` has the compiler check tool names, arguments and actions. It cannot check `needs`,
 * since a call that is given one type argument infers no other: for that, write `definePlan<typeof tools>()({…})`.
 */
export function definePlan<Tools extends ToolSet = string, const Written = unknown>(
  plan: Inferring<Written, CallsOf<Tools>>,
): Plan;
export function definePlan(plan?: unknown): unknown {
  return plan ?? ((written: unknown) => written);
}
