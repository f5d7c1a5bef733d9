/** Makes a test of a real run. It plays the plan in memory, answers as the run was answered, and notes what was asked. */
import type { Catalog } from '../catalog/index.js';
import { reportOf, type Run } from '../engine/index.js';
import { errorOf, isInDoubt, resultOf } from '../engine/steps/ledger.js';
import { statusOfStep, type StepRecord } from '../engine/steps/record.js';
import {
  canonicalJson,
  isError,
  isJsonObject,
  type Json,
  type JsonObject,
  type Report,
  type Request,
} from '../protocol.js';
import { nameOf } from './people.js';
import type { PlanTest } from './plan-test.js';
import { prepareTest, problemsOf, tryOut } from './run-test.js';
import type { MockEntry, WholeDecision } from './schema.js';
import type { Slot } from './script.js';
import type { Variation } from './test-world.js';

function turnEntry(output: Json): MockEntry {
  const { calls, answer = null } = isJsonObject(output) ? output : {};
  if (!Array.isArray(calls)) return { output: answer };
  const callOf = ({ tool, plan, args }: JsonObject): { tool: string; args: JsonObject } => ({
    tool: [tool, plan].find((name) => typeof name === 'string') ?? '',
    args: isJsonObject(args) ? args : {},
  });
  return { calls: calls.filter(isJsonObject).map(callOf) };
}

/** Only how a step's last attempt ended is on record. */
class Recorder implements Variation {
  readonly mocks = new Map<string, MockEntry[]>();
  readonly decisions = new Map<string, WholeDecision[]>();
  readonly events = new Map<string, Json[]>();
  private readonly answered = new Set<string>();

  constructor(
    private readonly catalog: Catalog,
    private readonly run: Run,
    private readonly report: Report,
  ) {}

  mock({ address, tool = '' }: Slot): MockEntry | undefined {
    const entry = this.entryFor(address);
    const isNeeded = entry.output === undefined || !this.catalog.undoTools.has(tool);
    if (!isNeeded) return undefined;
    const earlier = this.mocks.get(address) ?? [];
    if (canonicalJson(earlier.at(-1)) !== canonicalJson(entry)) this.mocks.set(address, [...earlier, entry]);
    return entry;
  }

  event({ step_id }: Request, name: string): { data: Json } | undefined {
    const record = this.run.steps.get(step_id ?? '')?.record;
    if (!record || statusOfStep(record) !== 'completed' || !this.isFirst(`event ${step_id}`)) return undefined;
    const data = resultOf(record).output ?? null;
    this.events.set(name, [...(this.events.get(name) ?? []), data]);
    return { data };
  }

  decision(request: Request, isUndo: boolean): WholeDecision | undefined {
    const name = nameOf(request);
    const decision = this.isFirst(`${request.kind} ${name} ${isUndo}`) ? this.decisionFor(request, isUndo) : undefined;
    if (!decision) return undefined;
    // An edit is one approval, and a quorum may want more.
    if (decision.decision === 'modify' && (request.count ?? 1) > 1)
      this.answered.delete(`${request.kind} ${name} ${isUndo}`);
    this.decisions.set(name, [...(this.decisions.get(name) ?? []), decision]);
    return decision;
  }

  private isFirst(what: string): boolean {
    return !this.answered.has(what) && this.answered.add(what).has(what);
  }

  private entryFor(address: string): MockEntry {
    const [, id = '', role] = /^(.*?)\/?(?:@(judge|planner|undo))?$/.exec(address) ?? [];
    const step = this.run.steps.get(id);
    const { success, output } = this.report;
    if (role === 'judge') {
      const { action = success || step ? 'accept' : 'fail', feedback = null } =
        step?.record.attempt.judgments?.at(-1) ?? {};
      return { output: feedback === null ? action : { action, feedback } };
    }
    if (role === 'planner') {
      const { steps, output: written = null } = step?.record.inside?.written ?? {};
      if (steps !== undefined) return { output: { steps, output: written } };
      return { output: success && !step ? { done: true, output } : { give_up: 'It had no plan.' } };
    }
    const record = role === 'undo' ? step?.record.ledger.undo?.record : step?.record;
    const entry = record ? this.outcomeOf(record) : { output: null };
    return step?.spec.role === 'turn' && entry.output !== undefined ? turnEntry(entry.output) : entry;
  }

  private outcomeOf(record: StepRecord): MockEntry {
    const [{ output }, error] = [resultOf(record), errorOf(record)];
    if (isInDoubt(record) || error?.type === 'in_doubt') return { crash: true };
    if (output === undefined && error) return { error: { type: error.type, message: error.message } };
    const { tool, args } = record.ledger.undo?.registered ?? {};
    return {
      output: output ?? null,
      ...(tool !== undefined && !this.catalog.undoTools.has(tool) && { undo: { tool, args } }),
    };
  }

  private decisionFor({ kind, step_id, context }: Request, isUndo: boolean): WholeDecision | undefined {
    if (step_id === null) return kind === 'approval' ? { decision: 'approve' } : undefined;
    const own = this.run.steps.get(step_id)?.record;
    const record = isUndo ? own?.ledger.undo?.record : own;
    if (!record) return undefined;
    const { approved, plannedArgs, args, reason } = record.attempt;
    const [status, error] = [statusOfStep(record), errorOf(record)];
    if (kind === 'approval' && approved) {
      if (!plannedArgs || context?.planned_args !== undefined) return { decision: 'approve' };
      return typeof args?.prompt === 'string' && this.run.steps.get(step_id)?.kind.editable === 'prompt'
        ? { decision: 'modify', prompt: args.prompt }
        : { decision: 'modify', args };
    }
    if (status === 'cancelled') return this.report.status === 'aborted' ? { decision: 'abort' } : undefined;
    if (kind !== 'escalation' && error?.type === 'timeout') return { decision: 'expire' };
    if (status === 'rejected') return { decision: 'reject', ...(reason !== undefined && { reason }) };
    if (status === 'failed' && kind !== 'approval')
      return { decision: 'fail', ...(kind !== 'escalation' && { reason: error?.message }) };
    if (status !== 'completed') return undefined;
    if (kind === 'approval') return { decision: 'approve' };
    return { decision: 'complete', ...(kind !== 'escalation' && { output: resultOf(record).output ?? null }) };
  }
}

/** A list of one stands as its entry, and a decision with no fields as its name. */
function briefly<Entry>(
  lists: Map<string, Entry[]>,
  brief: (entry: Entry) => unknown = (entry) => entry,
): object | undefined {
  const entries = [...lists].map(([key, list]): [string, unknown] => {
    const all = list.map(brief);
    return [key, all.length === 1 && !Array.isArray(all[0]) ? all[0] : all];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Gives what a file of tests holds, and why that test fails, if it does. */
export async function recordTest(catalog: Catalog, run: Run): Promise<{ file: JsonObject; problems: string[] }> {
  const report = reportOf(run);
  const { source } = run.state.plan;
  const { run_id: id, started_at, status, output } = report;
  const steps = run.root.steps.filter(({ record }) => !record.leftOut);
  const given: PlanTest = { inputs: run.state.inputs, run: { id, started_at } };
  const recorder = new Recorder(catalog, run, report);
  const ready = prepareTest(catalog, source, given);
  if (!('diagnostics' in ready)) await tryOut(ready, recorder);
  const written = {
    name: `as the run ${id}`,
    ...given,
    inputs: Object.keys(run.state.inputs).length > 0 ? run.state.inputs : undefined,
    mocks: briefly(recorder.mocks),
    decisions: briefly(recorder.decisions, (entry) => (Object.keys(entry).length === 1 ? entry.decision : entry)),
    events: briefly(recorder.events),
    expect: { status, output, steps: Object.fromEntries(steps.map((step) => [step.id, statusOfStep(step.record)])) },
  };
  // Through JSON, which leaves out what is undefined.
  const test = JSON.parse(JSON.stringify(written)) as PlanTest & JsonObject;
  const problems =
    'diagnostics' in ready
      ? ready.diagnostics.filter(isError).map(({ message }) => message)
      : problemsOf(test, await tryOut({ ...ready, test }));
  return { file: { plan: source, tests: [test] }, problems };
}
