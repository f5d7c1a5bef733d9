import { Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import type { StepKind, StepReport } from '../../protocol.js';
import { Empty } from '../parts/notices.js';
import { statuses } from '../parts/status.js';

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
