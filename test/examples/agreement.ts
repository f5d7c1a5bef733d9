// Holds a real run of an example to the test of the same case, which runs in memory.
import path from 'node:path';
import { afterAll, beforeAll, expect, vi } from 'vitest';
import * as calling from '../../src/calls/call.js';
import { readDocumentFile } from '../../src/plan/index.js';
import { isAction } from '../../src/protocol.js';
import { fnv1a } from '../../src/protocol/fnv1a.js';
import { testPlan } from '../../src/testing.js';

const examples = path.join(import.meta.dirname, '../../examples');

async function runInMemory(plan, name) {
  const cwd = path.dirname(path.join(examples, plan));
  const { value } = await readDocumentFile(path.join(examples, `${plan}.test.yaml`));
  const { name: found, ...test } = value.tests.find((each) => each.name === name) ?? {};
  if (found === undefined) throw new Error(`examples/${plan}.test.yaml has no test named "${name}".`);
  return testPlan(value.plan, { ...test, cwd });
}

/** Sorts each stretch of calls by the steps that may overlap. The calls of one step keep their order. */
function inFixedOrder(calls, overlapping) {
  const stretches = [];
  const isFree = (call) => !call.undo && overlapping.includes(call.step_id.split(/[[/]/)[0]);
  for (const call of calls) {
    if (isFree(call) && stretches.length > 0 && isFree(stretches.at(-1)[0])) stretches.at(-1).push(call);
    else stretches.push([call]);
  }
  return stretches.flatMap((stretch) => stretch.toSorted((a, b) => a.step_id.localeCompare(b.step_id)));
}

function outlineOf({ status, error, steps }, calls, { overlapping = [], repeating = [] }) {
  const lines = inFixedOrder(calls, overlapping).map(
    ({ step_id, tool, undo }) => `${step_id}${undo ? '/@undo' : ''} ${tool}`,
  );
  const isRepeat = (line, at) => line === lines[at - 1] && repeating.includes(line.split(/[[/ ]/)[0]);
  const rowOf = ({ id, status, tool, attempts, undo }) => [id, { status, tool, attempts, undo: undo?.status }];
  return {
    status,
    error: error?.type,
    steps: Object.fromEntries(steps.map(rowOf)),
    calls: lines.filter((line, at) => !isRepeat(line, at)),
  };
}

/**
 * Notes the calls that this file's worker makes, and gives `agrees(plan, test, report, leeway)`. `plan` is a path under
 * examples/ with no ending. `leeway.overlapping` lists the steps whose calls come in any order, and `leeway.repeating`
 * those whose polls or 429s depend on real time. Their attempts must agree all the same.
 */
export function useAgreement() {
  let spy;
  beforeAll(() => void (spy = vi.spyOn(calling, 'callWithUsage')));
  afterAll(() => spy.mockRestore());

  return async function agrees(plan, name, report, leeway = {}) {
    const made = spy.mock.calls
      .filter(([, { tool }, { logFields }]) => logFields?.run_id === report.run_id && !isAction(tool))
      .map(([, { stepId, tool, idempotencyKey }]) => ({
        step_id: stepId,
        tool,
        // Only its key tells a worker's undo from the step's own call.
        undo: idempotencyKey.includes(fnv1a(`undo ${stepId}`)),
      }))
      .filter(({ step_id }) => step_id !== undefined);
    const tested = await runInMemory(plan, name);
    expect(outlineOf(tested.report, tested.calls, leeway), `${plan}: ${name}`).toEqual(outlineOf(report, made, leeway));
  };
}
