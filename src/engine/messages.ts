/** What goes into the engine, and what comes out. */
import type { Prepared } from '../plan/compiled.js';
import type { CallInput, CallResult } from '../protocol.js';

export type Event =
  | { type: 'prepared'; prepared: Prepared }
  /** Time has passed, or there is room to start calls. */
  | { type: 'tick' }
  | { type: 'called'; job: number; result: CallResult }
  /** The payload is whatever somebody sent. */
  | { type: 'signal'; name: 'decide' | 'abort'; payload: unknown };

export interface CallCommand extends CallInput {
  type: 'call';
  job: number;
}

export type Command = CallCommand | { type: 'cancel'; job: number };
