/** A status is told by its shape and its word, as well as its colour. */
import {
  Ban,
  ChevronsRight,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleSlash2,
  CircleStop,
  Hand,
  LoaderCircle,
  type LucideIcon,
  MessageSquareMore,
  OctagonX,
  Route,
  TriangleAlert,
  Undo2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { count } from '../../protocol/amounts.js';
import type { StepRow } from '../../protocol/overview.js';
import { type RunStatus, type StepStatus, stepStatuses as allOfSteps } from '../../protocol.js';

export type AnyStatus = RunStatus | StepStatus;

export const statuses: Record<AnyStatus, { word: string; tone: string; Icon: LucideIcon }> = {
  failed: { word: 'Failed', tone: 'bad', Icon: OctagonX },
  rejected: { word: 'Rejected', tone: 'bad', Icon: Ban },
  needs_escalation: { word: 'Needs a decision', tone: 'warn', Icon: TriangleAlert },
  awaiting_approval: { word: 'Needs approval', tone: 'warn', Icon: Hand },
  awaiting_input: { word: 'Needs input', tone: 'warn', Icon: MessageSquareMore },
  needs_replan: { word: 'Needs a new plan', tone: 'warn', Icon: Route },
  running: { word: 'Running', tone: 'info', Icon: LoaderCircle },
  in_progress: { word: 'Running', tone: 'info', Icon: LoaderCircle },
  paused: { word: 'Paused', tone: 'calm', Icon: CirclePause },
  completed: { word: 'Completed', tone: 'good', Icon: CircleCheck },
  pending: { word: 'Pending', tone: 'calm', Icon: CircleDashed },
  skipped: { word: 'Skipped', tone: 'calm', Icon: ChevronsRight },
  cancelled: { word: 'Cancelled', tone: 'calm', Icon: CircleSlash2 },
  aborted: { word: 'Aborted', tone: 'calm', Icon: CircleStop },
};

/** The most urgent first, as above. */
export const stepStatuses = Object.keys(statuses).flatMap((name) => allOfSteps.filter((status) => status === name));

export function StatusIcon({ status }: { status: AnyStatus }): ReactNode {
  const { tone, Icon } = statuses[status];
  return <Icon className={`toned ${tone} ${Icon === LoaderCircle ? 'spin' : ''}`} />;
}

export function Status({ status, isBadge = false }: { status: AnyStatus; isBadge?: boolean }): ReactNode {
  const { word, tone } = statuses[status];
  return (
    <span className={`status ${tone} ${isBadge ? 'badge' : ''}`}>
      <StatusIcon status={status} />
      {word}
    </span>
  );
}

export function Undone(): ReactNode {
  return (
    <span className="status calm">
      <Undo2 />
      Undone
    </span>
  );
}

type Undoable = Pick<StepRow, 'status' | 'undo' | 'excused'>;

function isUndone({ status, undo }: Undoable): boolean {
  return status === 'completed' && undo?.status === 'completed';
}

/** Work that was undone must not look done, nor a call that an agent got over like the run's failure. */
export function toneOf(step: Undoable): string {
  if (step.undo?.status === 'failed') return 'bad';
  return isUndone(step) || step.excused ? 'calm' : statuses[step.status].tone;
}

export function StepIcon({ step }: { step: Undoable }): ReactNode {
  const { Icon } = statuses[step.status];
  if (step.excused) return <Icon className="toned calm" />;
  return isUndone(step) ? <Undo2 className="toned calm" /> : <StatusIcon status={step.status} />;
}

/** Like "1 failed, 40 completed", the most urgent first. */
export function tally(counts: Partial<Record<StepStatus, number>>): string {
  return stepStatuses
    .filter((status) => counts[status])
    .map(
      (status) =>
        `${count(counts[status] ?? 0)} ${statuses[status].word.toLowerCase().replace('needs', counts[status] === 1 ? 'needs' : 'need')}`,
    )
    .join(', ');
}

/** The picture of a tally. */
export function Shares({ counts }: { counts: Partial<Record<StepStatus, number>> }): ReactNode {
  return (
    <span className="shares">
      {stepStatuses.map((status) =>
        counts[status] ? (
          <span key={status} className={statuses[status].tone} style={{ flexGrow: counts[status] }} />
        ) : null,
      )}
    </span>
  );
}

export function Meter({ done, total }: { done: number; total: number }): ReactNode {
  return (
    <span className="meter">
      <progress value={done} max={Math.max(total, 1)} aria-label="Steps that have ended" />
      {count(done)} of {count(total)}
    </span>
  );
}
