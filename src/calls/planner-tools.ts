/** The tools that a planner is offered, and the check that holds its answer to them. */
import type { Catalog } from '../catalog/index.js';
import type { OfferedTool } from '../models/tool-listing.js';
import type { CheckResult } from '../plan/check/plan.js';
import { checkWithheldTools } from '../plan/check/withheld-tools.js';
import { gatesOfTool } from '../plan/explain/gates.js';
import { checkAnswer } from '../plan/revision.js';
import { type Baseline, type JsonObject, matches } from '../protocol.js';

function isWithheld({ config }: Catalog, name: string): boolean {
  return config.planner?.tools?.some((glob) => matches(glob, name)) === false;
}

export function plannerTools(catalog: Catalog): OfferedTool[] {
  return [...catalog.tools.values()]
    .filter(({ name }) => name !== catalog.config.planner?.tool && !catalog.denies(name) && !isWithheld(catalog, name))
    .map(({ name, description, effect, literal, inputSchema: input, outputSchema: output = null }) => ({
      name,
      description,
      effect,
      input,
      output,
      gates: gatesOfTool(catalog.facts(name).gate).map(({ source, when }) => ({ source, when })),
      literal: [...literal],
    }));
}

/** The same without their schemas, which are too large for a request. */
export function toolsInBrief(catalog: Catalog): JsonObject[] {
  return plannerTools(catalog).map(({ name, description, effect }) => ({ name, description, effect }));
}

/** `planner.tools` binds the config's planner, and no person or outside agent. */
export function checkPlannerAnswer(catalog: Catalog, answer: unknown, baseline: Baseline): CheckResult {
  const result = checkAnswer(answer, baseline, catalog.checkContext);
  if (!result.checked) return result;
  const withheld = [...catalog.tools.keys()].filter((name) => isWithheld(catalog, name) && !catalog.denies(name));
  const diagnostics = checkWithheldTools(result.checked.root, baseline, withheld);
  return diagnostics.length > 0 ? { diagnostics, checked: null } : result;
}
