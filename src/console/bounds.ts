/** How much the console shows at once, and how often it asks. */
export const bounds = {
  requestsInPage: 100,
  moreRequests: 900,
  runsInPage: 25,
  rowsInPage: 200,
  eventsInPage: 200,
  nodesInGraph: 120,
  instancesInGraph: 12,
  /** Turns and calls. */
  stepsInConversation: 30,
  namesInList: 50,
  callsInDryRun: 20,
  logLines: 2000,
  /** Of a value: at first, and when all of it is asked for. A longer one is a download. */
  valueCharacters: 3000,
  wholeCharacters: 300_000,
  shortCharacters: 600,
  columns: 8,
  inboxMs: 1000,
  listMs: 2000,
  heartbeatMs: 5000,
  /** The least time between two readings of a run that is moving. */
  refreshMs: 150,
  reconnectMs: 2000,
  typingMs: 250,
  replyMs: 60_000,
  /** Longer than the server gives one. */
  dryRunMs: 15 * 60_000,
} as const;
