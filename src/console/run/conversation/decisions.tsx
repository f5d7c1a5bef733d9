/** What people have decided about a turn or a call. */
import type { ReactNode } from 'react';
import type { Summary } from '../../../protocol/overview.js';
import { encloses } from '../../../protocol/step-tree/source.js';
import type { DecisionRecord, StepReport } from '../../../protocol.js';
import { useRunReading } from '../../api/reading.js';
import { deedOf } from '../../inbox/outcome.js';
import { Notice } from '../../parts/notices.js';
import { Text } from '../../parts/text.js';

const shown = new Set<string | null>(['approve', 'modify', 'reject', 'complete', 'retry', 'fail']);

/** A summary has only the latest. The rest are read if the steps in sight may be older than those. */
export function useDecisions({ run_id, decisions, totals }: Summary, [first]: StepReport[]): DecisionRecord[] {
  const enabled =
    totals.decisions > decisions.length && !!first?.started_at && first.started_at <= (decisions[0]?.at ?? '');
  const all = useRunReading<DecisionRecord[]>(run_id, 'fields/decisions', { enabled });
  return (enabled ? all.data : undefined) ?? decisions;
}

/** One from before the step began is about an earlier step with its id. */
export function decisionsOn(step: StepReport, decisions: DecisionRecord[]): DecisionRecord[] {
  const { id, started_at } = step;
  const isOn = (stepId: string): boolean => stepId === id || encloses(step, stepId);
  return decisions.filter(
    ({ accepted, step_id, at }) => accepted && isOn(step_id ?? '') && started_at !== null && at >= started_at,
  );
}

export function Decided({ stepId, decisions }: { stepId: string; decisions: DecisionRecord[] }): ReactNode {
  return decisions.map(({ decision, step_id, by, reason, args }, at) => {
    if (!shown.has(decision)) return null;
    const where = step_id === stepId ? '' : ` at ${step_id?.slice(stepId.length + 1) ?? ''}`;
    const what = args ? ` (changed: ${Object.keys(args).join(', ')})` : '';
    return (
      <Notice key={at} tone={decision === 'approve' ? 'good' : 'info'}>
        <strong>{deedOf(decision)}</strong>
        <Text>{`${where}${by === null ? '' : ` by ${by}`}${what}${reason ? `: ${reason}` : '.'}`}</Text>
      </Notice>
    );
  });
}
