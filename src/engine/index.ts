/** A run's state machine. It knows nothing of Temporal, Node, clocks or randomness. */
export { countOperationsFrom, operationsSoFar } from '../expression/index.js';
export { awaitsCapacity } from './calls/dispatch.js';
export { checkInvariants } from './invariants.js';
export type {
  BatchCommand,
  CallCommand,
  Command,
  Event,
  JobCommand,
  PlanCommand,
  SignalEvent,
  SignalName,
  StretchCommand,
  StretchEnd,
  TurnCommand,
} from './messages.js';
export { countedReportOf, reportOf, stepReport } from './reports/report.js';
export { hasStandingWrite, stepsAfter, stepsBefore } from './reports/resumption.js';
export { openRequests, progressOf, statusOf, watchOf } from './reports/status.js';
export { treeOfRun } from './reports/tree.js';
export { receiptOf } from './requests/receipts.js';
export { readSender, readSentAt } from './requests/signals.js';
export { adoptSignals, reopen, restoreEnded, resumeBaseline } from './revisions/resume.js';
export { type Capacity, freshCapacity, hasTime } from './run/capacity.js';
export { createRun } from './run/create.js';
export type { Run } from './run/run.js';
export { restoreRun, saveRun, tryRestore } from './run/saving.js';
export { nextDeadline } from './timers.js';
export { transition } from './transition.js';
export { upgrade } from './versions/migrations.js';
export { firstVersion, has, latestVersion, Rule } from './versions/rules.js';
export { requestNamed } from './requests/requests.js';
