/** The steps that a plan's own text holds, for the checks that compare an answer with the current plan. */
import type { JsonObject } from '../../protocol.js';
import { compilePlan } from '../compile.js';
import type { CompiledPlan, CompiledStep } from '../compiled.js';
import type { Path } from '../path.js';
import { checkFile } from './file.js';

interface Placed {
  address: string;
  step: CompiledStep;
  path: Path;
}

/** Named plans are left out: an answer only names them, and does not write their steps. */
export function placedSteps({ steps }: CompiledPlan, prefix = '', base: Path = []): Placed[] {
  return steps.flatMap((step, index): Placed[] => {
    const address = prefix + step.id;
    const path = [...base, 'steps', index];
    const { action } = step;
    const inside = 'inline' in action ? placedSteps(action.inline, `${address}/`, [...path, action.kind]) : [];
    return [{ address, step, path }, ...inside];
  });
}

/** The current plan passed the schema. Its other faults, such as a need that has left the run, do not matter here. */
export function currentSteps(source: JsonObject, kept?: readonly string[]): Map<string, CompiledStep> {
  const file = checkFile(source, {}, [], kept);
  const placed = Array.isArray(file) ? [] : placedSteps(compilePlan(file.root));
  return new Map(placed.map(({ address, step }) => [address, step]));
}
