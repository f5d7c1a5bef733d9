import type { Diagnostic, StepStatus } from './report.js';

/** A step that a resume or a revision takes up. Its `when` and its needs then decide whether it makes a call. */
export interface StepAgain {
  id: string;
  tool: string | null;
  was: StepStatus;
  /** The run does not have it yet. */
  added?: true;
  /** The plan that is tried changes it. */
  changed?: true;
  /** A rollback has undone it. */
  undone?: true;
  /** Its write took effect and was not undone, and would be made once more. */
  repeats_write: boolean;
  /** What became of its write must be settled first, by its tool or by a person. */
  in_doubt: boolean;
}

/** Step ids. Each step is in one of the first four. */
export interface Fates<List = string[]> {
  /** It keeps its result, or goes on with its call or its wait. */
  kept: List;
  /** It starts afresh, whether or not it had begun. */
  rerun: List;
  added: List;
  dropped: List;
  /** Those of `kept` that have not ended. */
  under_way: List;
  /** Those of all four whose write is in doubt. */
  in_doubt: List;
}

/** What a resume or a revision would do, worked out on a copy of the run. */
export interface Trial extends Fates {
  /** What the run would say instead. All but `diagnostics` is then empty. */
  refusal: string | null;
  diagnostics: Diagnostic[];
  /** Why the caller may not do the real thing, whatever the run would say. */
  forbidden?: { code: 'forbidden' | 'not_own_run'; message: string };
  /** The length of each list, before a `limit` cut it. */
  totals: Fates<number>;
  /** The first of `rerun` and `added`. Repeated writes and doubts come first. */
  again: StepAgain[];
  again_total: number;
  repeated_writes: number;
  kept_total: number;
  warnings: string[];
}
