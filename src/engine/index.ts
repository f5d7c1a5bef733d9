/** A run's state machine. It knows nothing of Temporal, Node, clocks or randomness. */
export { createRun } from './create.js';
export { awaitsRoom } from './dispatch.js';
export { freshRoom, hasTime, type Room } from './room.js';
export type { BatchCommand, CallCommand, Command, Event, JobCommand, PlanCommand, SignalName } from './messages.js';
export { receiptOf } from './receipts.js';
export { reportOf, stepReport } from './report.js';
export type { Run } from './run.js';
export { openRequests, progressOf, statusOf, watchOf } from './status.js';
export { nextDeadline, transition } from './transition.js';
export { readSender } from './signals.js';
export { adoptSignals, reopen, restoreEnded, resumeBasis } from './resume.js';
export type { SavedRun } from './state.js';
export { restoreRun, saveRun } from './saving.js';
