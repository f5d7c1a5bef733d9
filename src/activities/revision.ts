import { checkPlannerAnswer } from '../calls/planner-tools.js';
import { excludesStarter } from '../catalog/quorums.js';
import { thrownMessage } from '../catalog/thrown-message.js';
import type { Revised } from '../plan/compiled.js';
import { makeDiagnostic } from '../plan/index.js';
import { spellingSchema } from '../plan/numbers.js';
import { forPlanner } from '../plan/planner-hints.js';
import { checkAnswer, saysDone } from '../plan/revision.js';
import type { Baseline, Json, Refusal, Spelling } from '../protocol.js';
import { environmentOf, forLog, withPlan } from './checked-plan.js';
import type { CheckResources } from './resources.js';

/** Never throws: Temporal would try the same answer again without end. */
export function checkRevision(
  resources: CheckResources,
  answer: Json,
  baseline: Baseline,
  author?: 'planner',
): Revised | Refusal {
  const check = (value: unknown, spelling: Spelling | undefined): Revised | Refusal => {
    const spelled = { ...baseline, spelling };
    const { diagnostics, checked, inputs } =
      author === 'planner'
        ? checkPlannerAnswer(resources.catalog, value, spelled)
        : checkAnswer(value, spelled, resources.catalog.checkContext);
    if (!checked) return { diagnostics: baseline.bound ? diagnostics.map(forPlanner) : diagnostics };
    return {
      plan: checked,
      environment: environmentOf(resources, checked.tools),
      done: saysDone(value),
      ...(excludesStarter(resources.catalog, checked) && { excludesStarter: true }),
      ...((spelling?.texts ?? spelling?.inputs) && { inputs }),
      ...(diagnostics.length > 0 && { warnings: forLog(diagnostics) }),
    };
  };
  try {
    const spelling = spellingSchema.safeParse(baseline.spelling).data;
    return baseline.bound ? check(answer, spelling) : withPlan(resources, answer, spelling, check);
  } catch (error) {
    return {
      diagnostics: [makeDiagnostic('schema', [], `The revision could not be checked: ${thrownMessage(error)}`)],
    };
  }
}
