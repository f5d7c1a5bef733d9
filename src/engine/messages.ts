/** What goes into the engine, and what comes out. */
import type { Prepared } from '../plan/compiled.js';
import type { CallInput, CallResult, DecisionCheck, Notice } from '../protocol.js';

export type SignalName = 'decide' | 'abort' | 'pause' | 'unpause';

export type Event =
  | { type: 'prepared'; prepared: Prepared }
  /** Time has passed, or there is room to start calls. */
  | { type: 'tick' }
  | { type: 'called'; job: number; result: CallResult }
  | { type: 'checked'; job: number; problem: string | null }
  | { type: 'notified'; job: number; problems: string[] }
  /** The payload is whatever somebody sent. `token` stands in where it has none. */
  | { type: 'signal'; name: SignalName; payload: unknown; token?: string };

export interface CallCommand extends CallInput {
  type: 'call';
  job: number;
}

/** Work that is answered by an event with the same `job`. */
export type JobCommand =
  CallCommand | { type: 'check'; job: number; check: DecisionCheck } | { type: 'notify'; job: number; notice: Notice };

/** A cancelled job is still answered. */
export type Command = JobCommand | { type: 'cancel'; job: number };
