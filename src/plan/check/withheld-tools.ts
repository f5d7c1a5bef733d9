/** Holds a planner to the tools that it is offered. */
import { changedFields } from '../../protocol/step-changes.js';
import { type Baseline, type Diagnostic, matches } from '../../protocol.js';
import type { CompiledPlan, CompiledStep } from '../compiled.js';
import { makeDiagnostic } from '../diagnostic.js';
import { kindOf } from '../kinds/index.js';
import type { Path } from '../path.js';
import { quote } from '../wording.js';
import { currentSteps, placedSteps } from './addresses.js';

function usesOf({ action, undo }: CompiledStep): { glob: string; field: Path }[] {
  const { tools } = kindOf(action).explain(action);
  return [
    ...tools.map((glob) => ({ glob, field: [action.kind] })),
    ...(undo ? [{ glob: undo.tool, field: ['undo', 'tool'] }] : []),
  ];
}

/** Refuses each step of the answer that may call one of `withheld`, unless the run already has it just so. */
export function checkWithheldTools(answer: CompiledPlan, baseline: Baseline, withheld: string[]): Diagnostic[] {
  const uses = placedSteps(answer).flatMap((placed) =>
    usesOf(placed.step).flatMap(({ glob, field }) => {
      const tool = withheld.find((name) => matches(glob, name));
      return tool === undefined ? [] : { ...placed, tool, field };
    }),
  );
  if (uses.length === 0) return [];
  const current = new Map([...currentSteps(baseline.source, baseline.kept), ...(baseline.finished ?? [])]);
  return uses.flatMap(({ address, step, path, tool, field }) => {
    const before = current.get(address);
    if (before && changedFields(before, step).length === 0) return [];
    const hint = `Use a tool that is offered${before ? `, or list ${quote(address)} exactly as it was` : ''}.`;
    return makeDiagnostic('denied', [...path, ...field], `The planner may not use ${quote(tool)}.`, hint);
  });
}
