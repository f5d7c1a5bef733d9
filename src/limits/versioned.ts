const KiB = 1024;
const MiB = 1024 * KiB;

/**
 * The bounds and costs that decide what a workflow does. Stored runs replay against them, so one changes only with a
 * rule of a new engine version. The engine, the expressions and the workflows may read no others.
 */
export const limits = {
  planBytes: 16 * MiB,
  nestingDepth: 64,
  /** A diagnostic shows this much of a value, and this much of a line on each side of the fault. */
  quotedCharacters: 100,
  namesInMessage: 20,
  instancesInRun: 100_000,
  subPlanDepth: 8,
  outputBytes: 16 * MiB,
  runValueBytes: 256 * MiB,
  expressionCharacters: 10_000,
  expressionOperations: 1_000_000,
  /** All the expressions of one value, such as a step's arguments, together. */
  expansionOperations: 5_000_000,
  /** Bulk work is cheap, so one operation pays for this many characters or items. */
  charactersInOperation: 128,
  itemsInOperation: 4,
  expressionDepth: 100,
  expressionValueDepth: 500,
  /** Room for two outputs joined, or for one with its escapes. */
  expressionValueCharacters: 40 * MiB,
  expressionCacheCharacters: 256 * KiB,
  keysInMessage: 20,
  keysInHint: 1000,
  /** Temporal's timers and timeouts overflow at 292 years. */
  durationMs: 100 * 365 * 24 * 3600 * 1000,
  errorMessageCharacters: 8 * KiB,
  /** A longer delay between attempts is a timer of the engine, which holds no slot and yields to a pause or an abort. */
  temporalRetryDelayMs: 1000,
  /** Temporal terminates a run whose workflow task completes with more than 4 MiB. */
  taskBytes: 2 * MiB,
  /** About half a second of expressions. The SDK fails a workflow task that computes for five. */
  taskOperations: 3_000_000,
  checksInFlight: 16,
  /** The signatures that one activity checks. */
  signalsInCheck: 64,
  /** Temporal allows a workflow 2,000 pending activities. */
  callsInFlight: 1000,
  /** Temporal bounds an activity's summary at 400 bytes, and a keyword at 255 characters. */
  summaryCharacters: 160,
  /** Temporal on a SQL database is mostly set to take no longer id, and fails the workflow task that names one. */
  childIdBytes: 255,
  /** A payload of this size or more goes to the store, and the history holds a reference. */
  inlinePayloadBytes: 256 * KiB,
  /** How long a write waits before it tries a store that could not be written. */
  storeRetryMs: 2000,
  reconcileAttempts: 3,
  batchBytes: 4 * MiB,
  sharing: {
    /** A tool that takes no longer counts as quick, and one that takes more than `slowMs` goes back to single calls. */
    quickMs: 5,
    slowMs: 100,
    /** How many calls an activity is given to make ahead. It follows what the last one got through. */
    reach: { least: 16, first: 512, most: 2048 },
    /** Of the calls of one activity, with the values that they read. */
    bytes: MiB,
  },
  /** When a run continues as new. Temporal ends a history at 51,200 events, 50 MiB or 10,000 signals. */
  history: {
    mostEvents: 30_000,
    mostBytes: 30 * MiB,
    usualEvents: 8000,
    eventsPerStep: 0.25,
    bytesPerStep: 400,
    drainMs: 3000,
    retryAfterEvents: 4000,
  },
  plannerRepairs: 3,
  resultInRequestCharacters: 4 * KiB,
  noticesInFlight: 4,
  /** Open requests stand in the memo, where listing finds them, up to this size. */
  memoRequestBytes: 8 * KiB,
  /** The longest delay that a tool or a server may ask for. */
  askedDelayMs: 3600 * 1000,
  /** A resume warns of this many stale steps by name. */
  staleWarnings: 20,
  /** How often an ending run archives its state again for signals that came meanwhile. */
  archiveTries: 3,
  /** Events that no step has taken yet: how many a run keeps, and how large they may be together. */
  events: { nameCharacters: 200, kept: 1000, keptBytes: 16 * MiB },
  locks: {
    nameCharacters: 200,
    namesInField: 16,
    waiters: 1000,
    /** A run has at most this many claims out, and this many that begin with one name. Its other steps wait in it. */
    claimsOfRun: 256,
    claimsOfName: 16,
    requestsInJob: 100,
    /** A lock looks after its holder once that has held it this long. */
    trustMs: 3000,
  },
  throttle: {
    /** For this long a step's `rate_limit` errors spend no attempt. */
    freeMs: 10 * 60_000,
    /** A call that has waited this long asks whether its rate is still in the config. */
    doubtMs: 30_000,
  },
  agents: {
    mostTurns: 1000,
    /** A model is shown this much of a call's result. */
    resultCharacters: 32_000,
  },
  /** How many sources a request names, and how many models' prompts are searched for one call. */
  guard: { sources: 10, models: 20 },
  requestsInNotice: 1000,
  labels: { count: 20, keyCharacters: 64, valueCharacters: 256 },
  /** How long a run whose state a worker cannot read waits before another may try. It doubles each time. */
  setAsideMs: { least: 2000, most: 5 * 60_000 },
} as const;

/** A limit in bytes, as a message names it. */
export function mebibytes(bytes: number): string {
  return `${bytes / MiB} MiB`;
}
