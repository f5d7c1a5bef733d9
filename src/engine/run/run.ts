/** A run in memory: its state, and the indexes that keep the cost of an event apart from the size of the plan. */
import { limits } from '../../limits/versioned.js';
import type { Action, CompiledPlan, CompiledStep } from '../../plan/compiled.js';
import type { DecisionRecord, Json, JsonObject, RunEventBody } from '../../protocol.js';
import type { Kind, KindOf } from '../kinds/kind.js';
import type { Command } from '../messages.js';
import type { StepRecord } from '../steps/record.js';
import type { Queue } from './queue.js';
import type { Job, OpenRequest, RunState } from './state.js';

export interface Step<A extends Action = Action> {
  /** Its address in the run. */
  id: string;
  spec: CompiledStep & { action: A };
  kind: Kind;
  record: StepRecord;
  /** Its place in listed order, outermost first. */
  rank: number[];
  group: Group;
  /** Its place in the list, if it is an instance. */
  index: number | undefined;
  /** Its instances or sub-steps, once it has opened. */
  inner: Group | undefined;
  /** The step that it reverses, if it is an undo. */
  undoes: Step | undefined;
  /** How many of its needs have not ended. */
  waitingOn: number;
  dependents: Step[] | undefined;
  /** It counts against its group's width. */
  hasTurn: boolean;
  /** It runs even after the run has stopped. */
  always: boolean;
  requestId: string | null;
}

/** The steps and inputs that an expression can name. */
export interface Scope {
  plan: CompiledPlan;
  inputs: JsonObject;
  steps: Map<string, Step>;
}

/** The steps of one plan, or the instances of one step. */
export interface Group {
  owner: Step | null;
  scope: Scope;
  steps: Step[];
  /** How many may be under way at once. */
  width: number;
  active: number;
  /** Those whose needs have ended, waiting for a turn. */
  line: Queue<Step>;
  open: number;
  /** Instances counted against `tolerate`. */
  lost: number;
  /** A failure has skipped those that had not started. */
  stopped: boolean;
  /** What expressions read of a loop that has ended, built once. */
  lists?: { output?: Json[]; instances?: Json[] };
}

export interface Timer {
  at: number;
  step: Step;
}

export interface Indexes {
  /** The kinds are built on the rest of the engine, which therefore gets them from here and imports none. */
  kindOf: KindOf;
  root: Group;
  steps: Map<string, Step>;
  /** Steps whose turn has come. */
  ready: Queue<Step>;
  /** Steps that wait for a slot. */
  queued: Queue<Step>;
  following: Queue<Step>;
  /** The steps whose claim on a lock has gone out, by its serial, and those whose claim has not, by its first name. */
  claims: Map<number, Step>;
  claimLines: Map<string, Queue<Step>>;
  /** Steps that have, or have had, a write in doubt. */
  doubted: Step[];
  /** Steps with a write that took effect in an attempt which a revision has ended, by the text of that call. */
  formerWrites: Map<string, Step[]>;
  /** Steps whose children have all ended. */
  closing: Step[];
  timers: Queue<Timer>;
  /** The timers of requests that are past their deadline, and wait for a tick or a check to expire. */
  overdue: Timer[];
  tally: Tally;
  /** The sorts of model among the steps. With none, the guard has nothing to look for. */
  models: Set<'agent' | 'other'>;
}

export interface Tally {
  ended: number;
  sleeping: number;
  bytes: number;
  /** Of the steps that have not ended: the sum of their estimates, and how many have none. */
  estimatedMs: number;
  unestimated: number;
  /** Of the steps that have ended after a call: their time in calls, and how many they are. */
  latencyMs: number;
  timed: number;
}

export interface Run extends Indexes {
  state: RunState;
  /** Oldest first. */
  requests: Map<string, OpenRequest>;
  jobs: Map<number, Job>;
  /** Open requests that `notify` has yet to hear of, and how many notices are on their way. */
  unannounced: Set<string>;
  notifying: number;
  /** Open requests whose first decision waits to be checked, and how many checks are under way. */
  unchecked: Set<string>;
  checking: number;
  /** The open requests for each event, and the events for which a request or one to give it may be new. */
  listening: Map<string, Set<string>>;
  unoffered: Set<string>;
  isTellingLocks: boolean;
  /** By step: its wait for a turn under a throttle. */
  turns: Map<string, { job: number; since: number; isWithdrawn?: true }>;
  /** Within a transition: the steps that have been given a slot, and are to share an activity. */
  gathered?: { steps: Step[]; bytes: number };
  /** The steps whose calls a worker may be making ahead. */
  reserved: Set<string>;
  /** Slots of `concurrency` in use. */
  slots: number;
  /** By token; null while the decision waits for its check. */
  receipts: Map<string, DecisionRecord | null>;
  commands: Command[];
  /** In a rollback: the undo under way, and the steps still to undo, the next one last. */
  undoing?: Step;
  toUndo?: Step[];
  /** The first move of a step that phase.ts does not allow. */
  strayMove?: string;
}

/** Thousands of steps can share one instant, and formatting it is most of the cost of an event. */
let formatted = { time: NaN, text: '' };

export function iso(time: number): string {
  if (time !== formatted.time) formatted = { time, text: new Date(time).toISOString() };
  return formatted.text;
}

export function log(run: Run, body: RunEventBody): void {
  const { events, now } = run.state;
  events.push({ seq: events.length + 1, at: iso(now), ...body });
}

/** The kind of a step's action, whether or not a loop stands around it. */
export function actionKindOf({ kindOf }: Indexes, spec: CompiledStep): Kind {
  return kindOf(spec, true);
}

export function revisionOf({ state }: Run): number {
  return Math.max(1, state.revisions.length);
}

export function stepsOf(job: Job): string[] {
  if (job.kind === 'stretch') return job.calls.flatMap(({ step, state }) => (state === 'begun' ? step : []));
  return job.kind === 'calls' ? job.steps : 'step' in job ? [job.step] : [];
}

/** How many slots of `concurrency` a job takes. */
export function slotsOf(job: Job): number {
  return 'lanes' in job ? job.lanes : 'step' in job || job.kind === 'criterion' ? 1 : 0;
}

/** Whether the config or the plan has rules, which judge every step. */
export function hasCommonRules({ state: { environment, plan } }: Run): boolean {
  return environment.judge.rules.length + plan.settings.judge.rules.length > 0;
}

export function freeSlots({ state: { plan, environment }, slots }: Run): number {
  return Math.min(plan.settings.concurrency, environment.ceilings.concurrency, limits.callsInFlight) - slots;
}

export function startJob(run: Run, job: Job): number {
  run.slots += slotsOf(job);
  run.jobs.set(++run.state.lastJob, job);
  return run.state.lastJob;
}

export function endJob<Name extends Job['kind']>(run: Run, id: number, kind: Name): Extract<Job, { kind: Name }> {
  const job = run.jobs.get(id);
  const isOfKind = (job?: Job): job is Extract<Job, { kind: Name }> => job?.kind === kind;
  run.jobs.delete(id);
  if (job) run.slots -= slotsOf(job);
  return invariant(isOfKind(job) ? job : undefined, `the ${kind} job ${id}`);
}

/** For what the engine's own rules guarantee. A miss is a bug, and never a step's error. */
export function invariant<T>(value: T | null | undefined, what: string): T {
  if (value === undefined || value === null) throw new Error(`Broken invariant: ${what} is missing`);
  return value;
}

/** While a step is being undone, its address leads to the undo. */
export function findStep(run: Run, id: string): Step | undefined {
  return run.undoing?.id === id ? run.undoing : run.steps.get(id);
}

export function stepAt(run: Run, id: string): Step {
  return invariant(findStep(run, id), `step ${id}`);
}
