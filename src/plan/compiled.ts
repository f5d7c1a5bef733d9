/** A checked plan in the form that the engine runs. Histories hold it, so a field may be added and never changed. */
import type {
  Diagnostic,
  Effect,
  Environment,
  Json,
  JsonObject,
  Labels,
  Quorum,
  RetryRule,
  Rule,
  Starter,
  StepError,
  Taint,
  TriggerRef,
  Usage,
} from '../protocol.js';
import type { Action } from './kinds/index.js';

export type OnFailure = 'stop' | 'continue' | 'replan' | 'escalate';

export interface Goal {
  description: string;
  success_criteria: { description: string; check?: string }[];
  constraints: string[];
}

export type { Action, Rule };

/** A field that the plan leaves out is absent here too, which keeps large plans small. */
export interface CompiledStep {
  id: string;
  description?: string;
  action: Action;
  args?: JsonObject;
  /** Those it lists and those its expressions read, each once. */
  needs: string[];
  /** `after` is an agent's: the needs only set the order. */
  runIf?: 'any' | 'always' | 'after';
  /** Only with `runIf: 'always'` or on a `receive`: it runs again whenever a resume reruns something that it waited for. */
  rerun?: true;
  when?: string;
  forEach?: {
    /** An expression, or a literal list whose strings may hold expressions. */
    list: string | Json[];
    concurrency?: number;
    tolerate?: { count: number } | { percent: number };
    batch?: number;
  };
  repeat?: { until: string; max: number; everyMs?: number };
  /** Each may hold expressions. */
  lock?: string[];
  approval?: { message?: string; when?: string; timeoutMs?: number; onTimeout: 'reject' | 'abort'; quorum?: Quorum };
  retry?: RetryRule;
  until?: { when: string; everyMs: number; timeoutMs: number };
  timeoutMs?: number;
  effect?: Effect;
  /** A JSON Schema; a list of keys is turned into one. */
  expect?: JsonObject;
  judge?: { rules: Rule[]; criteria?: string };
  onFailure?: OnFailure;
  optional?: true;
  undo?: { tool: string; args: JsonObject; alsoFailed: boolean };
  estimateMs?: number;
  /** Set for a step that an agent makes as it goes. */
  role?: 'turn' | 'call';
  /** For an agent's call: why it is not to be made. */
  fault?: StepError;
  /** For an agent's turn: where the judge's feedback in its prompt came from. */
  taint?: Taint;
  /** Changes with any field but `description`, `metadata` and `estimate`. */
  digest: string;
  /** Changes only with the action, `args` and `for_each`. */
  callDigest: string;
}

export interface CompiledPlan {
  id: string;
  goal: Goal | null;
  /** Defaults; null where the caller must give a value. */
  inputs: JsonObject;
  /** Where `inputs` is a list: that list. */
  declared?: Json[];
  /** The inputs with no type that stand bare in a condition. */
  inConditions?: string[];
  order: 'listed' | 'graph';
  /** Each may read the inputs. */
  lock?: string[];
  steps: CompiledStep[];
  output: Json;
  /** Changes with the inputs, the order, the lock, the output and any step's digest. */
  digest: string;
}

/** The fields that only a run's own plan sets, with their defaults filled in. */
export interface Settings {
  concurrency: number;
  onFailure: OnFailure;
  rollback: boolean;
  judge: { rules: Rule[]; llm: boolean };
  budget: { tokens?: number; costUsd?: number; durationMs?: number; replans: number };
  externalPlanner: boolean;
  guard?: true;
  rolling: { window: number; maxRounds: number; approval?: true } | null;
}

export interface CheckedPlan {
  /** The plan in the native format, as `convert` and the `plan` query give it. */
  source: JsonObject;
  root: CompiledPlan;
  settings: Settings;
  /** Every named plan that it reaches. */
  named: Record<string, { source: JsonObject; plan: CompiledPlan }>;
  /** Every tool that a step or an undo names, at any depth. */
  tools: string[];
  /** These two are worked out from the inputs, if the plan was checked with them. */
  lock?: string[];
  labels?: Labels;
}

/** All that the engine needs to run a plan. */
export interface Prepared {
  plan: CheckedPlan;
  environment: Environment;
  inputs: JsonObject;
  /** Those that the caller gave. */
  labels?: Labels;
  /** For the run's log. */
  warnings?: string[];
  /** A gate with `not_starter` could apply. */
  excludesStarter?: true;
  /** Set for a signed start, and for a trigger's. */
  startedBy?: Starter;
  trigger?: TriggerRef;
  /** The trigger's plan, by name, and why it was refused. `plan` is then an empty one. */
  refused?: { plan: string; error: StepError };
}

/** A revision that has passed its checks. `done` ends a rolling plan, and only its output counts. */
export interface Revised {
  plan: CheckedPlan;
  environment: Environment;
  done: boolean;
  excludesStarter?: true;
  /** For a resume that gives inputs: all of the run's, as they were read. */
  inputs?: JsonObject;
  /** For the run's log. */
  warnings?: string[];
}

/** What came of asking for a plan. */
export type Planned = { usage?: Usage } & (
  | { revised: Revised }
  /** `reason` is null where there was no planner to ask. */
  | { gaveUp: { reason: string | null; diagnostics: Diagnostic[]; tools: JsonObject[] } }
);
