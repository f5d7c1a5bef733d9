import { Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted } from '../../protocol/amounts.js';
import type { TreeRow } from '../../protocol/tree.js';
import type { StepKind, StepReport } from '../../protocol.js';
import { Empty } from '../parts/notices.js';
import { statuses, tally } from '../parts/status.js';

const kinds: Record<StepKind, string> = {
  tool: 'tool',
  llm: 'model',
  agent: 'agent',
  code: 'code',
  plan: 'sub-plan',
  task: 'task',
  wait: 'wait',
  receive: 'event',
};

export function actionOf({ kind, tool }: Pick<StepReport, 'kind' | 'tool'>): string {
  return tool ?? kinds[kind];
}

/** An agent is told by its length, and by what it waits for. Its failed calls are no failures of its own. */
export function contentsOf({ total, counts, turns }: NonNullable<TreeRow['inside']>): string {
  if (turns === undefined) return tally(counts);
  const { awaiting_approval, awaiting_input, needs_escalation } = counts;
  const waiting = tally({ awaiting_approval, awaiting_input, needs_escalation });
  return [waiting, counted(turns, 'turn'), counted(total - turns, 'call')].filter(Boolean).join(', ');
}

/** Its status, or what has come over it since. */
export function stateOf({
  status,
  undo,
  waiting_for,
  superseded,
}: Pick<StepReport, 'status' | 'undo' | 'waiting_for' | 'superseded'>): string {
  if (waiting_for) return 'Waits for a lock';
  const { word } = statuses[status];
  if (superseded) return `${word}, then replaced`;
  if (undo)
    return undo.status === 'completed'
      ? `${word}, undone`
      : `${word}, undo ${statuses[undo.status].word.toLowerCase()}`;
  return word;
}

export function NoSteps(): ReactNode {
  return (
    <Empty Icon={Workflow} title="No steps yet">
      They show here once a worker has checked the plan. If this stays, check that a worker is up.
    </Empty>
  );
}
