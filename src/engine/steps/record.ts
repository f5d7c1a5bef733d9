/** What a run remembers of one step. It is stored, so a change to its shape needs a migration. */
import type { CompiledPlan, CompiledStep, Goal } from '../../plan/compiled.js';
import type { Json, JsonObject, Judgment, SecretSlot, StepError, StepStatus, Taint, Usage } from '../../protocol.js';
import type { Claim } from '../locks/claims.js';
import type { CallQuorum } from '../requests/tally.js';
import { emptyLedger, type Ledger } from './ledger.js';
import { phases, type Phase } from './phase.js';

export interface StepRecord {
  /** Reset at a restart. Only moves.ts changes it. */
  phase: Phase;
  /** Dropped whole at a restart. */
  attempt: Attempt;
  /** Kept at a restart. Only ledger.ts changes it. */
  ledger: Ledger;
  /** For a step that has other steps inside. Its kind says what a revision carries of this. */
  inside?: Inside;
  /** The current revision does not list it. One that is `superseded` counts no more; one that is `unlisted` does. */
  leftOut?: 'superseded' | 'unlisted';
  /** For an instance that finished before its step was changed: the step as it was. */
  spec?: CompiledStep;
  /** What the run has been charged for the step's values. */
  bytes?: number;
}

/** The step's present try at its work, with all its retries. */
export interface Attempt {
  startedAt?: number;
  args?: JsonObject;
  /** Where the worker puts secrets into `args`. */
  secrets?: SecretSlot[];
  /** The arguments as the plan gave them, if a decision changed them. */
  plannedArgs?: JsonObject;
  /** The worker has found that `args` fit the inputs that its sub-plan declares. */
  inputsFit?: true;
  /** A person approved the call, and with it its retries and its undo. */
  approved?: true;
  /** Those that the call must meet, and has met once it is `approved`. No change to the call sheds one. */
  quorums?: CallQuorum[];
  /** A revision has changed the sub-plan that the approval showed. */
  outgrown?: true;
  /** Somebody who knows has allowed another call, whatever the ledger says of the last. */
  mayRepeat?: true;
  /** How many calls count against `retry`. Absent until one has come back. */
  count?: number;
  /** Set by a person's `retry`, in place of the step's own limit. */
  limit?: number;
  /** What the next call is told about the last one. */
  feedback?: string;
  /** Of what a judge's rules have read into their feedback. */
  fed?: Taint;
  /** The guard was among the gates that it asked at. */
  steered?: true;
  /** An outside agent has answered its task. */
  byAgent?: true;
  /** Why a person rejected it. */
  reason?: string;
  /** For an agent's turn: the conversation up to its reply, in the store. */
  stored?: string;
  /** For an agent: how many turns it had when it last gave an answer. */
  answeredIn?: number;
  /** In a dry run: what nobody knows of it. It counts as completed. */
  unknown?: 'output' | 'some outputs' | 'whether it runs';
  /** Time spent in calls. */
  latencyMs?: number;
  /** Of the calls that named their model. */
  usage?: Usage;
  /** Why its last call could not begin, once that has been logged. */
  trouble?: string;
  /** Its claim on its locks, from its approval until it ends. */
  lock?: Claim;
  /** When a throttled call of it first met a `rate_limit`, and how many have. */
  limited?: { since: number; times: number };
  /** For a `repeat` or an agent: a failure beside it has doomed it, so it adds no round. */
  stopped?: true;
  /** When `until` gives up. */
  pollUntil?: number;
  /** For a sub-plan that the planner writes: the goal with its expressions expanded. */
  goal?: Goal;
  judgments?: Judgment[];
  /** These three are read through ledger.ts, since those of a write outlast the attempt. */
  output?: Json;
  order?: number;
  error?: StepError;
  /** Neither `optional` nor `tolerate` excuses its failure. */
  fatal?: true;
  /** For an instance that fails or is rejected, or is bound to: whether it fell within `tolerate`. */
  loss?: 'tolerated' | 'counted';
}

export interface Inside {
  /** One for each instance or sub-step, once the step has opened. */
  children?: StepRecord[];
  /** The list of a `for_each`. */
  items?: Json[];
  /** Of that list, as it was when a revision came. */
  taint?: Taint;
  /** What its sub-plan was given. */
  inputs?: JsonObject;
  /** The sub-plan, where it is not the one that the step names. For an agent, its steps so far. */
  plan?: CompiledPlan;
  /** For an agent whose last answer was refused before a restart: why, and where those words came from. */
  refused?: { feedback: string; taint?: Taint };
  /** The sub-plan as the planner wrote it. */
  written?: JsonObject;
}

export function newRecord(ledger: Ledger = emptyLedger): StepRecord {
  return { phase: phases.pending, attempt: {}, ledger };
}

export function statusOfStep({ phase, attempt }: StepRecord): StepStatus {
  if (phase.name === 'ended' || phase.name === 'asking') return phase.status;
  return phase.name === 'pending' || attempt.startedAt === undefined ? 'pending' : 'in_progress';
}

export function hasStepEnded({ phase }: StepRecord): boolean {
  return phase.name === 'ended';
}

export function hasCompleted({ phase }: StepRecord): boolean {
  return phase.name === 'ended' && phase.status === 'completed';
}

/** It has begun, and has not ended. */
export function isUnderWay({ phase }: StepRecord): boolean {
  return phase.name !== 'pending' && phase.name !== 'ended';
}

export function skipReasonOf({ phase }: StepRecord): string | null {
  return phase.name === 'ended' && phase.status === 'skipped' ? phase.reason : null;
}

export function isDeclined({ phase }: StepRecord): boolean {
  return phase.name === 'ended' && phase.status === 'rejected' && phase.declined === true;
}

export function isSuperseded({ leftOut }: StepRecord): boolean {
  return leftOut === 'superseded';
}

export function isUndone({ ledger }: StepRecord): boolean {
  return ledger.undo?.record !== undefined && hasCompleted(ledger.undo.record);
}
