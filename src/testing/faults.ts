/** Runs a test again with each of its calls failing in turn, and with each of its writes cut off. */
import { limits } from '../limits.js';
import type { CallResult, Report, RequestKind, RunStatus } from '../protocol.js';
import { withoutIndexes } from './addresses.js';
import { type Trial, type Tried, tryOut } from './run-test.js';
import type { MadeCall, Variation } from './test-world.js';

export interface Fault {
  step_id: string;
  fault: 'error' | 'crash';
  status: RunStatus;
  /** The steps whose write has taken effect, and was not undone. */
  writes_left: string[];
  /** The requests that it leaves open. `approvers` is null where anyone may answer. */
  asks: { step_id: string | null; kind: RequestKind; reason: string; approvers: string[] | null }[];
  /** The calls that it led to and that the test has no mock for. Each was taken to succeed. */
  assumed: string[];
}

/** A long loop's instances fail alike, so only its first few and its last are tried. */
function callsToTry(made: MadeCall[]): MadeCall[] {
  const byStep = new Map<string, Map<string, MadeCall>>();
  for (const call of made.filter(({ isUndo }) => !isUndo)) {
    const step = `${withoutIndexes(call.stepId)} ${call.tool}`;
    byStep.set(step, (byStep.get(step) ?? new Map<string, MadeCall>()).set(call.stepId, call));
  }
  const chosen = new Set(
    [...byStep.values()].flatMap((calls) =>
      [...calls.values()].filter((_, at) => at < limits.testing.faultedInstances || at === calls.size - 1),
    ),
  );
  return made.filter((call) => chosen.has(call));
}

function writesLeft({ steps }: Report, made: MadeCall[]): string[] {
  const undone = new Set(steps.filter(({ undo }) => undo?.status === 'completed').map(({ id }) => id));
  const written = made.filter(({ effect, isUndo, hasReturned }) => effect !== 'read' && hasReturned && !isUndo);
  return [...new Set(written.map(({ stepId }) => stepId))].filter((id) => !undone.has(id));
}

async function tryFault(
  trial: Trial,
  stepId: string,
  fault: Fault['fault'],
  known: Variation['known'],
): Promise<Fault> {
  const assumed = new Set<string>();
  const { report, world } = await tryOut(trial, {
    known,
    fault(call) {
      if (call.stepId !== stepId || call.isUndo) return undefined;
      if (fault === 'error') return { error: 'This fault was put in by the test.' };
      return call.attempt === 1 ? { crash: true } : undefined;
    },
    mock({ address, tool }) {
      assumed.add(address);
      if (address.endsWith('@judge')) return { output: 'escalate' };
      return { output: address.endsWith('@planner') ? { give_up: 'It has no mock.' } : tool === 'llm' ? '' : null };
    },
  });
  return {
    step_id: stepId,
    fault,
    status: report.status,
    writes_left: writesLeft(report, world.made),
    asks: report.requests.map(({ step_id, kind, reason, approvers = null }) => ({ step_id, kind, reason, approvers })),
    assumed: [...assumed],
  };
}

/** `known` holds the results of the real calls that the plain test made. */
export async function faultsOf(trial: Trial, { world }: Tried, known: Map<string, CallResult>): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const { stepId, effect } of callsToTry(world.made)) {
    faults.push(await tryFault(trial, stepId, 'error', known));
    if (effect !== 'read') faults.push(await tryFault(trial, stepId, 'crash', known));
  }
  return faults;
}
