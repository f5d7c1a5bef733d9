/** What crosses Temporal when quick reads share an activity. */
import type { Call, CallResult } from './calls.js';
import type { Json, JsonObject } from './json.js';

/** The signal by which a shared activity reports before its end. */
export const reportSignal = 'called';

/** The calls of one activity, in the order in which they begin. */
export interface Stretch {
  calls: SharedCall[];
  /** What their templates read from outside the stretch, each value once. */
  values: Json[];
}

export interface SharedCall extends Call {
  /** It begins once this many calls, counted from the first, have returned. The engine has begun those without it. */
  after?: number;
  /** Set if `args` are as the plan has them, for the worker to work out. */
  template?: { when?: string; reads: Read[] };
}

/** A name in an expression, with the place of its value: among the `values`, or as the step of an earlier call. */
export type Read = { path: string[] } & ({ value: number } | { call: number });

/** What has come of a stretch. The numbers are places in its `calls`. */
export interface StretchReport {
  /** The first so many have begun, and no other will. */
  begun: number;
  /** The arguments that the worker has worked out. */
  args: [number, JsonObject][];
  results: [number, CallResult][];
}
