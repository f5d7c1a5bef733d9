/** All that the engine and the front ends know of each kind of request. */
import type { DecisionName } from './messages.js';
import type { WaitingStatus } from './report.js';

interface RequestRules {
  /** The status of a step that waits on one. */
  status: WaitingStatus;
  decisions: DecisionName[];
  /** Who is to answer: only a person, a person or an agent, or something outside, of which nobody need be told. */
  asks: 'person' | 'anyone' | 'nobody';
  /** Its answer is the step's own work, and is judged like a call's. */
  takesResult: boolean;
  /** Completes "The run …". */
  needs: string;
}

/**
 * What a request asks for, and the decisions that it takes beside `abort`.
 *
 * - `approval`, of a call: `approve`, `modify`, `reject`. That of a planner's new plan takes no `modify`.
 * - `task`: `complete`, `fail`.
 * - `escalation`: `complete`, `retry`, `fail`, `replan`.
 * - `replan`: a revision.
 * - `event`: the event, `complete`, `fail`.
 */
export type RequestKind = 'approval' | 'task' | 'escalation' | 'replan' | 'event';

export const requestKinds: Readonly<Record<RequestKind, RequestRules>> = {
  approval: {
    status: 'awaiting_approval',
    decisions: ['approve', 'modify', 'reject', 'abort'],
    asks: 'person',
    takesResult: false,
    needs: 'needs approval',
  },
  task: {
    status: 'awaiting_input',
    decisions: ['complete', 'fail', 'abort'],
    asks: 'anyone',
    takesResult: true,
    needs: 'needs a result',
  },
  escalation: {
    status: 'needs_escalation',
    decisions: ['complete', 'retry', 'fail', 'replan', 'abort'],
    asks: 'person',
    takesResult: false,
    needs: 'needs a decision',
  },
  replan: {
    status: 'awaiting_input',
    decisions: ['abort'],
    asks: 'anyone',
    takesResult: false,
    needs: 'needs a revised plan',
  },
  event: {
    status: 'awaiting_input',
    decisions: ['complete', 'fail', 'abort'],
    asks: 'nobody',
    takesResult: true,
    needs: 'needs an event',
  },
};

export function takesResult({ kind }: { kind: RequestKind }): boolean {
  return requestKinds[kind].takesResult;
}

export function needsPerson({ kind }: { kind: RequestKind }): boolean {
  return requestKinds[kind].asks === 'person';
}

export function isInDoubt({ kind, reason }: { kind: RequestKind; reason: string }): boolean {
  return kind === 'escalation' && reason === 'in_doubt';
}

/** Such a request is in no notice, no prompt and, unless asked for, no inbox. */
export function asksNobody({ kind }: { kind: RequestKind }): boolean {
  return requestKinds[kind].asks === 'nobody';
}
