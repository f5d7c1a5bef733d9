/** A run's steps as a tree that folds, a page at a time. It holds no arguments and no outputs. */
import type { StepReport, StepStatus } from './report.js';

/** Which rows of a run's tree to give. */
export interface TreeOptions {
  /** The loops and sub-plans that are unfolded. */
  open?: string[];
  offset?: number;
  limit?: number;
  /** In place of `offset`: the page that holds this step. The steps around it count as open. */
  at?: string;
  /** The most instances that an open loop shows, and the most turns and calls of an agent. */
  inside?: number;
  /** With either of these two, the rows are the matches at any depth, as a flat list. */
  status?: StepStatus;
  search?: string;
}

/** A step at its place in the tree, without its values. */
export interface TreeRow extends Pick<
  StepReport,
  | 'id'
  | 'description'
  | 'kind'
  | 'tool'
  | 'status'
  | 'error'
  | 'skip_reason'
  | 'attempts'
  | 'undo'
  | 'started_at'
  | 'finished_at'
  | 'waiting_for'
  | 'superseded'
  | 'usage'
> {
  /** Unique, where a superseded step shares its id with another. */
  key: string;
  parent: string | null;
  depth: number;
  /** In a listed plan, the step before it is among them. */
  needs: string[];
  /** The steps directly inside it, without the superseded ones. Only an agent has `turns`. */
  inside: { total: number; counts: Partial<Record<StepStatus, number>>; turns?: number } | null;
  /** It is an agent's call, whose failure or rejection only goes back to the model. */
  excused?: true;
  /** It is on the path that has decided how long the run took. */
  critical: boolean;
}

/** Some rows of a run's tree. */
export interface TreePage {
  rows: TreeRow[];
  offset: number;
  /** Of the rows that are visible. */
  total: number;
  next_offset: number | null;
  /** The deepest step whose failure or rejection is why the run did not complete, or is stopping. */
  cause: string | null;
}
