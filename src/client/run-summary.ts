/** A run as a list shows it, from the memo of its newest execution. */
import {
  hasEnded,
  type Labels,
  refusedFailureType,
  type RunStatus,
  type Starter,
  type StepError,
  type TriggerRef,
} from '../protocol.js';
import { type Execution, isOpen } from './executions.js';

/** A run as a list shows it. */
export interface RunSummary {
  run_id: string;
  /** Empty until a worker has checked the plan. */
  plan_id: string;
  goal: string | null;
  status: RunStatus;
  started_at: string;
  finished_at: string | null;
  labels: Labels;
  started_by: Starter;
  trigger?: TriggerRef;
  /** Only for a run that an abort had to terminate, since it had lost a blob. */
  error?: StepError;
}

function statusOf(execution: Execution): RunStatus {
  const noted = execution.memo.run?.status ?? 'running';
  if (execution.state === 'completed') return 'completed';
  if (noted === refusedFailureType) return 'failed';
  if (isOpen(execution)) return noted;
  return execution.state === 'failed' && hasEnded(noted) ? noted : 'aborted';
}

export function summarize(execution: Execution): RunSummary {
  const { run, started_by } = execution.memo;
  return {
    run_id: execution.runId,
    plan_id: run?.plan_id ?? '',
    goal: run?.goal ?? null,
    status: statusOf(execution),
    started_at: run?.started_at ?? execution.startedAt,
    finished_at: execution.closedAt,
    labels: run?.labels ?? {},
    started_by: run?.started_by ?? { name: started_by?.name ?? null, verified: false },
    ...(run?.trigger && { trigger: run.trigger }),
  };
}
