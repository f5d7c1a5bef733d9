/** Where a value came from, as far as the guard cares. One that is trusted has none. */
export interface Taint {
  /** The steps, and the inputs as `inputs.NAME`, that gave untrusted text. Only the first few are named. */
  sources: string[];
  /** The steps whose model was shown that text, if the value comes from what they said. */
  models?: string[];
  /** An agent is among them, or stood behind one of them. */
  byAgent?: true;
}

/** The `context` of a request whose reason is `untrusted`. */
export type Steering = { sources: string[]; unvouched: string[] };

/** Whether `--yes` may answer an approval that has this reason. */
export function takesBlanketYes({ reason }: { reason: string }): boolean {
  return reason !== 'policy' && reason !== 'untrusted';
}
