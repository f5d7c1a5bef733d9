/** Follows the steps that name a plan. Each name is read and checked once, however many steps lead to it. */
import { isDeepStrictEqual } from 'node:util';
import { limits } from '../../limits.js';
import type { Diagnostic } from '../../protocol.js';
import { makeDiagnostic } from '../diagnostic.js';
import { plansNamedBy } from '../kinds/index.js';
import type { PlanOutline, StepOutline } from '../outline.js';
import type { Path } from '../path.js';
import type { Document } from '../read/document.js';
import { runSettings } from '../schema.js';
import { nameHint, quote } from '../wording.js';
import type { CatalogView, NamedPlans } from './catalog.js';
import { checkFile, type PlanFile } from './file.js';
import { Findings } from './findings.js';
import { checkPassed, noteHandedOn } from './inputs.js';

interface Included {
  document: Document;
  /** Diagnostics alone, if the document is no plan. */
  file: PlanFile | Diagnostic[];
  /** The levels of sub-plans below it. */
  height: number;
}

const unknownMessage = (name: string): string => `No plan is named ${quote(name)}.`;

export function unknownPlan(name: string, plans: NamedPlans): Diagnostic {
  return makeDiagnostic('unknown_plan', [], unknownMessage(name), nameHint(name, plans.names()) ?? plans.advice);
}

/** Faults of the main plan's steps go to its findings. Those of other files come back, placed in their files. */
export function checkIncludes(
  main: PlanFile,
  plans: NamedPlans,
  catalog: CatalogView,
): { diagnostics: Diagnostic[]; files: [string, PlanFile][] } {
  const walk = new Walk(main, plans, catalog);
  walk.heightOf(main.root, main, 0);
  let diagnostics: Diagnostic[] = [];
  const files: [string, PlanFile][] = [];
  for (const [name, included] of walk.included) {
    if (!included || included.file === main) continue;
    const { document, file } = included;
    const found = Array.isArray(file) ? file : [...file.diagnostics(), ...(walk.cyclic ? [] : unreadSettings(file))];
    diagnostics = diagnostics.concat(document.locate(found));
    if (!Array.isArray(file)) files.push([name, file]);
  }
  return { diagnostics, files };
}

/** A named plan may also be run alone, so it may hold what only a run reads. */
function unreadSettings({ root: { fields }, source, imported }: PlanFile): Diagnostic[] {
  const unread = runSettings.filter((name) => name in fields && !['version', 'metadata', 'guard'].includes(name));
  const found = unread.map((name): Diagnostic => {
    if (name === 'rolling' && source.steps === undefined) {
      return makeDiagnostic('schema', [name], 'A sub-plan cannot roll, and this one has no "steps".', 'Run it alone.');
    }
    const message = `"${name}" is not read when this plan is a sub-plan.`;
    return { ...makeDiagnostic('schema', [name], message, "Set it on the run's own plan."), severity: 'warning' };
  });
  // A setting that only the conversion added has no place in the file, and its author cannot remove it.
  return imported ? found.map(imported.asWritten).filter(({ path }) => path !== '') : found;
}

class Walk {
  /** Undefined for a name that no plan has. */
  readonly included = new Map<string, Included | undefined>();
  cyclic = false;
  /** The names that lead from the main plan to the one being walked. */
  private readonly trail: string[] = [];
  private readonly hints = new Findings();
  private known?: ReadonlySet<string>;

  constructor(
    private readonly main: PlanFile,
    private readonly plans: NamedPlans,
    private readonly catalog: CatalogView,
  ) {}

  /** The levels of sub-plans below a plan that lies `depth` levels into its file. */
  heightOf(plan: PlanOutline, file: PlanFile, depth: number): number {
    return plan.steps.reduce((most, step) => Math.max(most, this.levelsOf(step, plan, file, depth)), 0);
  }

  private levelsOf(step: StepOutline, outer: PlanOutline, file: PlanFile, depth: number): number {
    if (step.inline) {
      const height = this.heightOf(step.inline, file, depth + 1);
      // The plans that it names may have put more of its inputs in conditions.
      noteHandedOn(step.inline, step, outer);
      return 1 + height;
    }
    let most = 0;
    for (const { name, path } of plansNamedBy(step)) {
      const levels = 1 + this.follow(name, path, step, outer, file);
      if (file === this.main && !this.cyclic && depth + levels > limits.subPlanDepth) {
        const message = `Through ${quote(name)}, sub-plans are nested more than ${String(limits.subPlanDepth)} deep.`;
        file.findings.add('limit', path, message, 'Inline and named sub-plans count together.');
      }
      most = Math.max(most, levels);
    }
    return most;
  }

  /** Checks one step's use of a name, and gives the height of that plan. */
  private follow(name: string, path: Path, step: StepOutline, outer: PlanOutline, { findings }: PlanFile): number {
    if (this.trail.length >= limits.namedPlansInChain) return limits.subPlanDepth;
    const included = this.included.has(name) ? this.included.get(name) : this.include(name);
    if (!included) {
      this.known ??= new Set(this.plans.names());
      const hint = this.hints.hint(name, this.known) ?? this.plans.advice;
      findings.add('unknown_plan', path, unknownMessage(name), hint, this.hints.repair(name, this.known));
      return 0;
    }
    const { file, height } = included;
    if (file === this.main || this.trail.includes(name)) {
      this.cyclic = true;
      const cycle = [name, ...this.trail.slice(this.trail.indexOf(name) + 1), name].join(' -> ');
      findings.add('cycle', path, `A plan includes itself: ${cycle}.`, 'To repeat steps, use for_each or repeat.');
    } else if (!Array.isArray(file) && !step.damaged && step.fields.plan === name) {
      checkPassed(file.root, step, outer, findings);
    }
    return height;
  }

  private include(name: string): Included | undefined {
    const document = this.plans.read(name);
    const included = document && { document, file: this.fileOf(document), height: 0 };
    this.included.set(name, included);
    if (!included || Array.isArray(included.file) || included.file === this.main) return included;
    this.trail.push(name);
    included.height = this.heightOf(included.file.root, included.file, 0);
    this.trail.pop();
    return included;
  }

  /** A plan with the main plan's steps leads to itself too. Taking it for the main plan reports its faults once. */
  private fileOf({ value, numbers, diagnostics }: Document): Included['file'] {
    if (value === undefined) return diagnostics;
    const file = checkFile(value, this.catalog, numbers);
    return !Array.isArray(file) && isDeepStrictEqual(file.source.steps, this.main.source.steps) ? this.main : file;
  }
}
