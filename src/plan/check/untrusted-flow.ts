/** Warns of each call that a model may aim after reading outside text, where neither the guard nor a gate holds it. */
import { limits } from '../../limits.js';
import { remembering } from '../../protocol/remembering.js';
import type { CheckedPlan, CompiledStep } from '../compiled.js';
import { gatesOf, gatesOfTool } from '../explain/gates.js';
import { kindOf } from '../kinds/index.js';
import type { Path } from '../path.js';
import { coverageOf, followText, isGuarded, type PlanFlow, prefixOf, type SteeredCall } from '../steering/follow.js';
import { outside } from '../steering/trace.js';
import { quote } from '../wording.js';
import type { CatalogView } from './catalog.js';
import type { Findings } from './findings.js';

interface OpenCall extends SteeredCall {
  id: string;
  path: Path;
}

/** Says whether it warned. A call inside a named plan stands at the step of the main plan that leads to it. */
export function checkUntrustedFlow(checked: CheckedPlan, { policy }: CatalogView, findings: Findings): boolean {
  const coverage = coverageOf(checked.settings, policy?.guard);
  if (!policy || coverage === 'all') return false;
  const factsOf = remembering(policy.facts);
  const root = followText(checked, factsOf);
  if (!root) return false;

  function isSureToAsk(call: Pick<CompiledStep, 'args' | 'approval'>, tool: string | null): boolean {
    return gatesOf(call, tool === null ? undefined : factsOf(tool), {}).some(({ when }) => when === null);
  }

  function isOpen(call: SteeredCall, step: CompiledStep): boolean {
    const { tool, undo } = call;
    if (isGuarded(call, coverage)) return false;
    if (undo) return checked.settings.rollback && !isSureToAsk(step.undo ?? {}, tool);
    return tool === null || !gatesOfTool(factsOf(tool).gate).some(({ when }) => when === null);
  }

  /** However many steps lead to such a plan, it is searched once. */
  const sound = new Set<PlanFlow>();

  function* openCalls(flow: PlanFlow): Generator<OpenCall> {
    if (sound.has(flow)) return;
    let isSound = true;
    for (const [index, step] of flow.plan.steps.entries()) {
      for (const call of openCallsOf(step, ['steps', index], flow)) {
        isSound = false;
        yield call;
      }
    }
    if (isSound) sound.add(flow);
  }

  function* openCallsOf(step: CompiledStep, path: Path, flow: PlanFlow): Generator<OpenCall> {
    const { id, action } = step;
    const { calls = [], inner = [] } = flow.steps.get(id) ?? {};
    if (calls.length + inner.length === 0) return;
    // The approval of a turn shows none of the calls that follow. That of any other call covers its undo too.
    const { callee, model } = kindOf(action).explain(action);
    if (isSureToAsk(step, model === 'agent' ? null : callee)) return;
    for (const call of calls)
      if (isOpen(call, step)) yield { ...call, id, path: [...path, call.undo ? 'undo' : action.kind] };
    for (const use of inner) {
      const prefix = prefixOf(use, step);
      for (const call of openCalls(use.flow)) {
        const place = [...path, action.kind, ...('inline' in action ? call.path : [])];
        yield { ...call, id: prefix + call.id, path: place, trace: outside(call.trace, prefix, use.given) };
      }
    }
  }

  let count = 0;
  for (const { id, path, tool, undo, trace } of openCalls(root.flow)) {
    const what =
      tool === null
        ? `The steps that the planner writes for ${quote(id)}`
        : `The call of ${quote(tool)} ${undo ? 'that undoes' : 'in'} ${quote(id)}`;
    const way = outside(trace, '', root.given).path.join(' -> ');
    const message = `${what} may be aimed, unasked, by a model that has read outside text: ${way}.`;
    findings.warn(
      'untrusted_flow',
      path,
      message,
      'Set "guard: true" in the plan or the policy, or give the step an "approval".',
    );
    if (++count === limits.warningsOfKind) break;
  }
  return count > 0;
}
