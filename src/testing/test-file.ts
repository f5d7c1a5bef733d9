/** Checks a file of tests and its plan, and runs them. */
import { preparer } from '../activities/checked-plan.js';
import type { Catalog } from '../catalog/index.js';
import { placedSteps } from '../plan/check/addresses.js';
import type { CheckedPlan } from '../plan/compiled.js';
import { checkPlan, type Document, zodDiagnostics } from '../plan/index.js';
import { changedNumbers } from '../plan/numbers.js';
import type { Path } from '../plan/path.js';
import { type Diagnostic, errorAt, isError, type Json, type WrittenNumber } from '../protocol.js';
import { withoutIndexes } from './addresses.js';
import { type Fault, faultsOf } from './faults.js';
import { resourcesOf } from './jobs.js';
import type { PlanTest } from './plan-test.js';
import { problemsOf, type PreparedTest, tryOut } from './run-test.js';
import { testFileSchema } from './schema.js';

export interface TestFile {
  document: Document;
  /** A file or a name, unless the plan stands in the file itself. */
  plan: string | Document;
  tests: (PlanTest & { name: string | number })[];
}

export interface TestResult {
  name: string;
  ok: boolean;
  message: string | null;
  file: string | null;
  ms: number;
  faults?: Fault[];
}

function numbersUnder({ numbers }: Document, base: Path): WrittenNumber[] {
  return numbers
    .filter(({ path }) => base.every((key, at) => path[at] === key))
    .map((number) => ({ ...number, path: number.path.slice(base.length) }));
}

function inlinePlan(document: Document, value: Json): Document {
  const inside = (each: Diagnostic): Diagnostic =>
    each.file === null ? { ...each, path: `plan${/^(\[|$)/.test(each.path) ? '' : '.'}${each.path}` } : each;
  return {
    ...document,
    value,
    numbers: numbersUnder(document, ['plan']),
    locate: (all) => document.locate(all.map(inside)),
  };
}

/** With an error among the diagnostics there is no file. */
export function readTestFile(document: Document): { file?: TestFile; diagnostics: Diagnostic[] } {
  const { value, numbers, locate } = document;
  if (value === undefined) return { diagnostics: document.diagnostics };
  const { data, error } = testFileSchema.safeParse(value);
  if (error) return { diagnostics: locate(zodDiagnostics(error, value, testFileSchema)) };
  // Inputs are read by their declarations. Nothing says what a mock or an expectation takes.
  const changed = numbers.filter(
    ({ path, written }) => path[0] === 'tests' && path[2] !== 'inputs' && !/^\d+\.\d0$/.test(written),
  );
  const plan = typeof data.plan === 'string' ? data.plan : inlinePlan(document, data.plan);
  return { file: { document, plan, tests: data.tests }, diagnostics: locate(changedNumbers(changed)) };
}

export function checkTestedPlan(
  catalog: Catalog,
  plan: Document,
): { checked: CheckedPlan | null; diagnostics: Diagnostic[] } {
  if (plan.value === undefined || plan.diagnostics.some(isError))
    return { checked: null, diagnostics: plan.diagnostics };
  const { checked, diagnostics } = checkPlan(plan.value, { ...catalog.checkContext, spelling: { plan: plan.numbers } });
  return { checked, diagnostics: [...plan.diagnostics, ...plan.locate(diagnostics)] };
}

export interface Suite {
  file: string | null;
  runnable: (PreparedTest & { name: string })[];
  /** The steps that no test has reached so far. Files that test one plan share it. */
  unreached: Set<string>;
}

/** The plan has passed its checks, so what is wrong now is wrong with a test's inputs. */
export function prepareTests(
  catalog: Catalog,
  { document, tests }: TestFile,
  plan: Document,
): { runnable: Suite['runnable']; diagnostics: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];
  const prepare = preparer(resourcesOf(catalog), plan.value, { plan: plan.numbers });
  const runnable = tests.flatMap((test, at) => {
    const prepared = prepare(test.inputs ?? {}, { inputs: numbersUnder(document, ['tests', at, 'inputs']) });
    if (!('diagnostics' in prepared)) return { catalog, prepared, test, name: String(test.name) };
    for (const { code, message, hint } of prepared.diagnostics.filter(isError))
      diagnostics.push(
        errorAt(code, `tests[${at}].inputs`, message, code === 'missing_input' ? 'Give it under "inputs".' : hint),
      );
    return [];
  });
  return { runnable, diagnostics: document.locate(diagnostics) };
}

export function stepsOf({ root }: CheckedPlan): Set<string> {
  return new Set(placedSteps(root).map(({ address }) => address));
}

function expectsNothing({ expect }: PlanTest): boolean {
  const { steps = {}, ...others } = expect ?? {};
  return Object.keys({ ...steps, ...others }).length === 0;
}

export async function* runSuite({ file, runnable, unreached }: Suite, withFaults: boolean): AsyncGenerator<TestResult> {
  for (const ready of runnable) {
    const begunAt = performance.now();
    const tried = await tryOut(ready);
    const { steps, status } = tried.report;
    for (const step of steps)
      if (step.started_at !== null && step.status !== 'skipped') unreached.delete(withoutIndexes(step.id));
    const problems = problemsOf(ready.test, tried);
    if (expectsNothing(ready.test))
      problems.push(`The test expects nothing. Add, for example, expect: { status: ${status} }.`);
    const ok = problems.length === 0;
    const faults = withFaults && { faults: ok ? await faultsOf(ready, tried) : [] };
    yield {
      name: ready.name,
      ok,
      message: ok ? null : problems.join('\n'),
      file,
      ms: Math.round(performance.now() - begunAt),
      ...faults,
    };
  }
}
