import type { Plan } from '../plan/schema.js';
import type { TypedPlan } from './plan-types.js';
import type { CallsOf, ToolSet } from './tool-types.js';

/** The first branch is never taken. It has `Written` inferred, while the plan is still searched for unknown fields. */
type Inferring<Written, Calls> = [Written] extends [never] ? Written : NoInfer<TypedPlan<Calls, Written>>;

/** `definePlan<typeof tools>()({…})` has the compiler check tool names, arguments, actions and `needs`. */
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
