/** The names of locks, and what a run and the workflow of a lock tell each other. */
import { limits } from '../limits/versioned.js';
import type { Json } from './json.js';
import { shorten } from './safe-text.js';

export const lockWorkflowType = 'holdLock';

/** A run asks for a lock, or no longer wants it, whether or not it holds it yet. */
export interface LockRequest {
  name: string;
  /** Counts a run's claims. */
  claim: number;
  /** Null for the lock of the run's plan. */
  step: string | null;
  wants: boolean;
}

/** Temporal's executions of a run from a start or a resume on. A resume begins a new chain, which holds nothing. */
export interface Chain {
  run: string;
  /** The first execution. */
  chain: string;
  /** The one that spoke last. */
  execution: string;
}

/** One who holds a lock or waits for it. */
export type Claimant = Chain & Pick<LockRequest, 'claim' | 'step'>;

/** The signal `claim` of a lock. */
export type LockMessage = Claimant & Pick<LockRequest, 'wants'>;

/** The signal `lock` of a run. */
export interface LockNews extends Pick<LockRequest, 'name' | 'claim'> {
  chain: string;
  says: 'granted' | 'queued' | 'full';
  holder: string | null;
}

/** A lock, with the ids of the run that holds it and of those that wait. */
export interface LockStatus {
  name: string;
  holder: string | null;
  /** The holder's step, or null if its whole plan holds the lock. */
  step: string | null;
  since: string | null;
  waiting: string[];
}

/** The names in the one order in which every run takes them, so that no two wait for each other. */
export function lockNames(given: Json): { names: string[] } | { type: 'expression' | 'limit'; message: string } {
  const { nameCharacters, namesInField } = limits.locks;
  const names = new Set<string>();
  for (const each of [given].flat(3)) {
    const name = typeof each === 'string' || typeof each === 'number' ? String(each).trim().normalize() : '';
    const shown = shorten(JSON.stringify(each), limits.quotedCharacters);
    if (name === '')
      return { type: 'expression', message: `${shown} cannot name a lock. Give text, or a list of texts.` };
    if (name.length > nameCharacters) {
      const message = `The lock ${shown} has a name of ${name.length} characters, and may have at most ${nameCharacters}.`;
      return { type: 'limit', message };
    }
    if (names.add(name).size > namesInField)
      return {
        type: 'limit',
        message: `A step or a plan takes at most ${namesInField} locks. Use one that covers them.`,
      };
  }
  return { names: [...names].sort() };
}
