/** The activities, as workflows call them and the worker implements them. */
import type { Prepared } from '../plan/compiled.js';
import type { Archive, CallInput, CallResult, DecisionCheck, Json, Notice, Refusal } from '../protocol.js';

export interface Activities {
  preparePlan: (input: Json) => Promise<Prepared | Refusal>;
  callTool: (input: CallInput) => Promise<CallResult>;
  /** Gives what is wrong with the data, or null. */
  checkDecision: (check: DecisionCheck) => Promise<string | null>;
  /** Gives a message for each notice that could not be delivered. */
  notify: (notice: Notice) => Promise<string[]>;
  archive: (archive: Archive) => Promise<Archive>;
}
