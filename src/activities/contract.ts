/** The activities, as workflows call them and the worker implements them. */
import type { Prepared } from '../plan/compiled.js';
import type { Archive, CallInput, CallResult, Json, Refusal } from '../protocol.js';

export interface Activities {
  preparePlan: (input: Json) => Promise<Prepared | Refusal>;
  callTool: (input: CallInput) => Promise<CallResult>;
  archive: (archive: Archive) => Promise<Archive>;
}
