/** Says, in words, where a run differs from what its test expects. */
import { analyseExpression, evaluate, ExpressionError, isTrue, type Scope } from '../expression/index.js';
import { limits } from '../limits.js';
import { referenceText } from '../plan/check/references.js';
import { formatPath, type Path, valueAt } from '../plan/path.js';
import { nameHint, quote } from '../plan/wording.js';
import { shorten } from '../protocol/safe-text.js';
import { canonicalJson, isJsonObject, type Json, type JsonObject, type Report } from '../protocol.js';
import type { TestCall } from './plan-test.js';
import type { Expectation } from './schema.js';

function shown(value: unknown): string {
  return value === undefined ? 'nothing' : shorten(JSON.stringify(value), limits.summaryCharacters);
}

function differences(wanted: unknown, got: unknown, path: Path): string[] {
  if (canonicalJson([wanted]) === canonicalJson([got]) && (wanted === undefined) === (got === undefined)) return [];
  const inside = (keys: Path): string[] =>
    keys.flatMap((key) => differences(valueAt(wanted, [key]), valueAt(got, [key]), [...path, key]));
  if (isJsonObject(wanted) && isJsonObject(got)) return inside(Object.keys({ ...wanted, ...got }));
  if (Array.isArray(wanted) && Array.isArray(got))
    return inside([...(wanted.length > got.length ? wanted : got).keys()]);
  return [`${formatPath(path)}: expected ${shown(wanted)}, got ${shown(got)}`];
}

function stepDifferences(wanted: Record<string, string>, { steps }: Report): string[] {
  const rows = new Map(steps.map((step) => [step.id, step]));
  return Object.entries(wanted).flatMap(([id, status]) => {
    const row = rows.get(id);
    if (!row) return `steps: the run has no step ${quote(id)}. ${nameHint(id, [...rows.keys()]) ?? ''}`.trim();
    const why = row.error?.message ?? row.skip_reason;
    return row.status === status ? [] : `steps.${id}: expected ${status}, got ${row.status}${why ? ` (${why})` : ''}`;
  });
}

/** Only the arguments that the test lists count. */
function callDifferences(wanted: NonNullable<Expectation['calls']>, calls: TestCall[]): string[] {
  const all = wanted.map((call) => (typeof call === 'string' ? { tool: call } : call));
  const [names, made] = [all.map(({ tool }) => tool), calls.map(({ tool }) => tool)];
  const at = [...names, undefined].findIndex((name, index) => name !== made[index]);
  if (at >= 0) {
    const from = Math.max(0, at - 2);
    const part = (list: string[]): string =>
      `[${from > 0 ? '…, ' : ''}${list.slice(from, at + 4).join(', ')}${list.length > at + 4 ? ', …' : ''}]`;
    return [`calls: they differ from call ${at + 1} on\n  expected ${part(names)}\n  got      ${part(made)}`];
  }
  return all.flatMap(({ args = {} }, index) =>
    Object.entries(args).flatMap(([name, value]) =>
      differences(value, valueAt(calls, [index, 'args', name]), ['calls', index, 'args', name]),
    ),
  );
}

function namesOf(report: Report, calls: TestCall[]): Scope {
  const { inputs = {}, output, status, error, requests } = report;
  const steps = Object.fromEntries(report.steps.map((step) => [step.id, step]));
  // A report holds only JSON, which TypeScript cannot see of an interface.
  return { inputs, output, status, calls, ...({ steps, error, requests } as unknown as JsonObject) };
}

function valueOf(source: string, names: Scope): Json | undefined {
  try {
    return evaluate(source, names);
  } catch (error) {
    if (error instanceof ExpressionError) return undefined;
    throw error;
  }
}

function checkProblem(source: string, names: Scope): string[] {
  try {
    if (isTrue(source, names)) return [];
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    return [`check: ${source}\n  ${[error.message, error.hint].filter(Boolean).join(' ')}`];
  }
  const read = new Set(analyseExpression(source).references.map(({ name, path }) => referenceText([name, ...path])));
  return [
    [`check: ${source} is false`, ...[...read].map((text) => `  ${text} is ${shown(valueOf(text, names))}`)].join('\n'),
  ];
}

export function unmet(expect: Expectation, report: Report, calls: TestCall[]): string[] {
  const { status, output, steps, check = [] } = expect;
  const checks = [check].flat();
  const names = checks.length > 0 ? namesOf(report, calls) : {};
  const all = [
    ...(status === undefined || status === report.status ? [] : [`status: expected ${status}, got ${report.status}`]),
    ...(output === undefined ? [] : differences(output, report.output, ['output'])),
    ...(steps ? stepDifferences(steps, report) : []),
    ...(expect.calls ? callDifferences(expect.calls, calls) : []),
    ...checks.flatMap((source) => checkProblem(source, names)),
  ];
  const most = limits.testing.differences;
  return all.length > most ? [...all.slice(0, most), `… and ${all.length - most} more`] : all;
}

/** Where a run that has not completed stands. */
export function standing({ status, error, stopped_at_step, requests, steps }: Report): string[] {
  const asked = requests
    .slice(0, limits.shownRequests)
    .map(({ id, step_id, kind, message }) => `${step_id ?? id} waits (${kind}): ${message}`);
  if (error)
    return [
      `The run ${status === 'failed' ? 'failed' : `is ${status}`}${stopped_at_step ? ` at ${stopped_at_step}` : ''} (${error.type}): ${error.message}`,
      ...asked,
    ];
  const busy = steps.filter((step) => step.status === 'in_progress').slice(-limits.shownRequests);
  const wait = ({ id, waiting_for }: Report['steps'][number]): string =>
    waiting_for ? `${id} (for the lock ${quote(waiting_for.lock)})` : id;
  return asked.length > 0 || busy.length === 0 ? asked : [`Under way: ${busy.map(wait).join(', ')}.`];
}
