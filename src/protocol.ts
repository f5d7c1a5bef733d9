/** The names and shapes that cross Temporal. Histories hold them, so a field may be added and never changed. */
export * from './protocol/calls.js';
export * from './protocol/conversation.js';
export * from './protocol/events.js';
export * from './protocol/globs.js';
export * from './protocol/guard.js';
export * from './protocol/inputs.js';
export * from './protocol/json.js';
export * from './protocol/locks.js';
export * from './protocol/messages.js';
export * from './protocol/planning.js';
export * from './protocol/quorums.js';
export * from './protocol/report.js';
export * from './protocol/request-kinds.js';
export * from './protocol/retry.js';
export * from './protocol/sharing.js';
export * from './protocol/signing.js';
