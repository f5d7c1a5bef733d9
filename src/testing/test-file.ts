/** Checks a file of tests and its plan, and runs them. */
import type { Catalog } from '../catalog/index.js';
import { placedSteps } from '../plan/check/addresses.js';
import type { CheckedPlan } from '../plan/compiled.js';
import { checkPlan, type Document, zodDiagnostics } from '../plan/index.js';
import { changedNumbers } from '../plan/numbers.js';
import type { Path } from '../plan/path.js';
import { type CallResult, type Diagnostic, isError, type Json, type WrittenNumber } from '../protocol.js';
import { withoutIndexes } from './addresses.js';
import { type Fault, faultsOf } from './faults.js';
import type { PlanTest } from './plan-test.js';
import { prepareTrial, problemsOf, tryOut } from './run-test.js';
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
  catalog: Catalog;
  file: TestFile;
  plan: Document;
  /** The steps that no test has reached so far. Files that test one plan share it. */
  unreached: Set<string>;
}

export function stepsOf({ root }: CheckedPlan): Set<string> {
  return new Set(placedSteps(root).map(({ address }) => address));
}

async function outcomeOf(
  suite: Suite,
  test: PlanTest,
  at: number,
  withFaults: boolean,
): Promise<{ problems: string[]; faults?: Fault[] }> {
  const { catalog, file, plan, unreached } = suite;
  const spelling = { plan: plan.numbers, inputs: numbersUnder(file.document, ['tests', at, 'inputs']) };
  const trial = prepareTrial(catalog, plan.value, test, spelling);
  if ('diagnostics' in trial)
    return {
      problems: trial.diagnostics.filter(isError).map(({ message, hint }) => [message, hint].filter(Boolean).join(' ')),
    };
  const known = new Map<string, CallResult>();
  const tried = await tryOut(trial, { known });
  for (const { id, status, started_at } of tried.report.steps)
    if (started_at !== null && status !== 'skipped') unreached.delete(withoutIndexes(id));
  const problems = problemsOf(test, tried);
  if (Object.values(test.expect ?? {}).length === 0)
    problems.push(`The test expects nothing. Add, for example, expect: { status: ${tried.report.status} }.`);
  return { problems, ...(withFaults && problems.length === 0 && { faults: await faultsOf(trial, tried, known) }) };
}

export async function* runSuite(suite: Suite, withFaults: boolean): AsyncGenerator<TestResult> {
  const { tests, document } = suite.file;
  for (const [at, test] of tests.entries()) {
    const begunAt = performance.now();
    const { problems, faults = [] } = await outcomeOf(suite, test, at, withFaults);
    yield {
      name: String(test.name),
      ok: problems.length === 0,
      message: problems.join('\n') || null,
      file: document.file,
      ms: Math.round(performance.now() - begunAt),
      ...(withFaults && { faults }),
    };
  }
}
