import { remembering } from '../../protocol/remembering.js';
import { matches } from '../../protocol.js';
import type { CheckedPlan } from '../compiled.js';
import type { ActionFacts } from '../kinds/kind.js';

export type ToolFinder = (action: ActionFacts) => string[];

/** Names the tools that an action may call. Those that the policy denies are not among the plan's. */
export function toolFinder({ tools }: CheckedPlan): ToolFinder {
  const matching = remembering((glob: string) => tools.filter((name) => matches(glob, name)));
  return (action) => (action.model === 'agent' ? [...new Set(action.tools.flatMap(matching))] : action.tools);
}
