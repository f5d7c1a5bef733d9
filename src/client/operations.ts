/** All of the client that needs Temporal's SDK. `PlanClient.connect` loads it, so that a tool module does not. */
export { Temporal } from './connection.js';
export { listRequests, listSummaries } from './listing.js';
export { Run } from './run.js';
export { checkRunId, executeRun, startRun } from './start.js';
