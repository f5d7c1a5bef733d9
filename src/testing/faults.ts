/** Runs a test again with each of its calls failing in turn, and with each of its writes cut off. */
import { hasStandingWrite } from '../engine/index.js';
import { limits } from '../limits.js';
import type { RequestKind, RunStatus } from '../protocol.js';
import { withoutIndexes } from './addresses.js';
import { type PreparedTest, type Tried, tryOut } from './run-test.js';
import type { TestWorld } from './test-world.js';
import type { Calling } from './world.js';

/**
 * What became of a run when one step failed at every attempt (`error`), or its first was cut off (`crash`). No
 * `reconcile` is asked. Of a loop, the first 10 instances and the last are tried.
 */
export interface Fault {
  step_id: string;
  fault: 'error' | 'crash';
  status: RunStatus;
  /** The steps whose write has taken effect, and was not undone. */
  writes_left: string[];
  /** The requests that it leaves open. `approvers` is null where anyone may answer. */
  asks: { step_id: string | null; kind: RequestKind; reason: string; approvers: string[] | null }[];
  /**
   * The calls that it led to and that the test has no mock for. A tool was taken to succeed and give nothing, a judge
   * to escalate, and a planner to give up.
   */
  assumed: string[];
  /** Why it could not be played to its end, if it could not. */
  halt?: string;
}

/** A long loop's instances fail alike, so only its first few and its last are tried. */
function callsToTry(made: Calling[]): Calling[] {
  const byStep = new Map<string, Map<string, Calling>>();
  for (const call of made.filter(({ isUndo }) => !isUndo)) {
    const step = `${withoutIndexes(call.stepId)} ${call.tool}`;
    byStep.set(step, (byStep.get(step) ?? new Map<string, Calling>()).set(call.stepId, call));
  }
  const chosen = new Set(
    [...byStep.values()].flatMap((calls) =>
      [...calls.values()].filter((_, at) => at < limits.testing.faultedInstances || at === calls.size - 1),
    ),
  );
  return made.filter((call) => chosen.has(call));
}

function writesLeft({ run, report }: Tried): string[] {
  const steps = report.steps.flatMap(({ id }) => run.steps.get(id) ?? []);
  return steps.filter((step) => hasStandingWrite(run, step)).map(({ id }) => id);
}

async function tryFault(
  ready: PreparedTest,
  earlier: TestWorld,
  stepId: string,
  fault: Fault['fault'],
): Promise<Fault> {
  const assumed = new Set<string>();
  const tried = await tryOut(ready, {
    earlier,
    fault(call) {
      if (call.stepId !== stepId || call.isUndo) return undefined;
      if (fault === 'error') return { error: 'This fault was put in by the test.' };
      return call.attempt === 1 ? { crash: true } : undefined;
    },
    mock({ address, tool }) {
      // A built-in undo needs no mock.
      if (!ready.catalog.undoTools.has(tool ?? '')) assumed.add(address);
      if (address.endsWith('@judge')) return { output: 'escalate' };
      return { output: address.endsWith('@planner') ? { give_up: 'It has no mock.' } : tool === 'llm' ? '' : null };
    },
  });
  const { report, halt } = tried;
  return {
    step_id: stepId,
    fault,
    status: report.status,
    writes_left: writesLeft(tried),
    asks: report.requests.map(({ step_id, kind, reason, approvers = null }) => ({ step_id, kind, reason, approvers })),
    assumed: [...assumed],
    ...(halt !== undefined && { halt }),
  };
}

export async function faultsOf(ready: PreparedTest, { world }: Tried): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const { stepId, effect } of callsToTry(world.made)) {
    faults.push(await tryFault(ready, world, stepId, 'error'));
    if (effect !== 'read') faults.push(await tryFault(ready, world, stepId, 'crash'));
  }
  return faults;
}
