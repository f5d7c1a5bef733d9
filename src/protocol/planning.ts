import type { CompiledStep } from '../plan/compiled.js';
import type { Usage } from './calls.js';
import type { Spelling } from './inputs.js';
import type { Json, JsonObject } from './json.js';
import type { Diagnostic, Judgment, StepError } from './report.js';

/** Engine version 1 tells of no tool, arguments or reason. */
type EarlierStep = { id: string; description: string | null; tool?: string | null; args?: JsonObject };

/** What a planner is told. A planner tool gets it as its arguments. */
export type FeedbackContext = {
  reason: 'initial' | 'failure' | 'rolling';
  plan_id: string;
  revision: number;
  /** Text, or an object where the goal has criteria or constraints. */
  goal: Json;
  /** Null when the planner is to write a sub-plan. */
  plan: JsonObject | null;
  /** By step: the sub-plans that the planner wrote for goals, and that have not completed. Absent if there are none. */
  written_plans?: Record<string, JsonObject>;
  feedback: string | null;
  /** The most steps that a rolling round may add. */
  window: number | null;
  /** The worker fills these in. */
  tools: JsonObject[];
  /** The inputs that the plan can read. */
  context: JsonObject;
  completed_steps: (EarlierStep & { result: Json })[];
  failed_steps: (EarlierStep & { error: { type: string; message: string } | null; attempts: number })[];
  rejected_steps: (EarlierStep & { reason?: string | null })[];
  /** On a repair: what was wrong with the last answer. */
  diagnostics: Pick<Diagnostic, keyof Diagnostic>[];
};

/** A context that tells of no plan and no work yet. */
export function emptyContext(planId: string, revision: number): FeedbackContext {
  return {
    reason: 'initial',
    plan_id: planId,
    revision,
    goal: null,
    plan: null,
    feedback: null,
    window: null,
    tools: [],
    context: {},
    completed_steps: [],
    failed_steps: [],
    rejected_steps: [],
    diagnostics: [],
  };
}

/** One try of a planner: what it answered, or why it did not. */
export type PlannerReply = { usage?: Usage } & ({ answer: Json } | { error: StepError });

/** What a revision is checked against. Histories hold it under the name `basis`, with these fields' names. */
export interface Baseline {
  /** The current plan. */
  source: JsonObject;
  inputs: JsonObject;
  /** Of the revision, and of the inputs that a resume gives. */
  spelling?: Spelling;
  /** Steps that a revision may read without listing them. */
  kept: string[];
  /** Steps that it may not change, by address, with their digests. */
  locked: [address: string, digest: string][];
  /** Finished steps, by address. It may change only those of their fields that `changedFields` passes over. */
  finished?: [address: string, step: CompiledStep][];
  /** Named plans as the run has read them. */
  named: Record<string, JsonObject>;
  /** Its author is a planner or an agent, who changes only `steps` and `output`. */
  bound: boolean;
  /** Set when a rolling plan has run out of steps: the most that may be added. The answer may then be `done`. */
  window: number | null;
}

/** What a model is asked to judge. */
export interface JudgeQuestion {
  /** Null for a criterion of the goal. */
  step: {
    id: string;
    description: string | null;
    tool: string | null;
    args: JsonObject;
    attempts: number;
    max_retries: number;
  } | null;
  goal: Json;
  criteria: string | null;
  output: Json;
  error: StepError | null;
}

export interface JudgeReply {
  judgment: Judgment;
  usage?: Usage;
}

/** What stands in for a judgment that could not be had: a person decides. */
export function escalation(reasoning: string, llmUsed: boolean): Judgment {
  return { action: 'escalate', reasoning, feedback: null, rule_matched: null, confidence: 0, llm_used: llmUsed };
}
