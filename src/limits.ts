import { limits as versioned } from './limits/versioned.js';

export { mebibytes } from './limits/versioned.js';

const KiB = 1024;
const MiB = 1024 * KiB;

/** Every bound of the product. Those listed here may change freely, since no stored run depends on them. */
export const limits = {
  ...versioned,
  /** Values that the aliases of one YAML file may copy. */
  yamlAliasValues: 1_000_000,
  /** What one file may hold, so that reading and checking it fit in a heap of 512 MiB. */
  valuesInFile: 1_500_000,
  yamlTokens: 3_500_000,
  /** The YAML library builds double-quoted text a character at a time, and this many cost as much as a token. */
  yamlQuotedCharactersInToken: 3,
  /** Of one file: the unquoted numbers whose spelling is kept. The rest stay numbers. */
  writtenNumbers: 100_000,
  /** How often `validate --fix` checks a file again. */
  fixRounds: 20,
  encodingSampleBytes: KiB,
  /** Past these, one check of a plan reports no more. */
  findingsInFile: 50_000,
  unknownFieldsInObject: 100,
  /** Past this, a plan or a step is refused whole, before the checks copy it several times. */
  fieldsInPlanOrStep: 10_000,
  warningsOfKind: 20,
  /** Of outside text: the steps named along its way, and the mixes of inputs for which one sub-plan is followed. */
  flow: { namesInPath: 8, mixesOfInputs: 16 },
  namesSearchedForHints: 200_000,
  cachedValidators: 1000,
  stepsInFile: 20_000,
  /** Earlier outputs that a prose step hands to the planner. Without a bound, a chain would grow quadratically. */
  proseInputs: 50,
  /** How far a check follows names past that depth, to tell a long cycle from a deep nest. */
  namedPlansInChain: 64,
  /** Temporal takes ids of 1,000 bytes by default, and is mostly set to 255 on a SQL database. */
  runId: { characters: 200, drawnBytes: 200, foreignBytes: 1000 },
  errorTypeCharacters: 200,
  /** How long a tool that was told to stop may take to do so. */
  cancelGraceMs: 5000,
  /** How long a tool's schemas may take over the data of a decision. */
  schemaCheckMs: 30_000,
  toolProcess: {
    loadMs: 2 * 60_000,
    /** How often the process notes whose code is running, and looks whether its worker lives. */
    sampleMs: 20,
    /** How long code may block once its call has been given up, and code that belongs to no call. */
    overrunMs: 1000,
    strayMs: 30_000,
    /** How long a write waits behind such code before its own timeout runs again. */
    writePatienceMs: 60_000,
    /** A delayed read goes back to the engine this long before Temporal would time its activity out. */
    handBackMs: 10_000,
    /** After this many deaths or delays, a step's calls are made outside the shared process. */
    setbacks: 2,
    rememberedSetbacks: 10_000,
    /** Calls that died for no known reason are made again in this many groups, with this many processes at once. */
    suspectGroups: 4,
    sideProcesses: 8,
    /** How long the modules have to clean up when the worker stops. */
    stopMs: 500,
    /** Messages that wait to be sent together. */
    queuedCharacters: 256 * KiB,
  },
  /** A worker's heartbeats reach Temporal up to a second apart. */
  shortestHeartbeatTimeoutMs: 1000,
  /** How a worker lets small runs go first. */
  fairness: {
    /** A run is busy after this many calls, until it has begun none for `restMs`. */
    smallRunCalls: 25,
    restMs: 5000,
    /** How long busy runs wait for a small run's next call. */
    followMs: 250,
    /** One call waits at most this long, and at most this share of its heartbeat timeout. */
    longestWaitMs: 1000,
    heartbeatShare: 0.25,
    /** The most waiting that time without any can save up. */
    savedMs: 2000,
    /** No call waits once this share of the worker's slots is in use. */
    slotShare: 0.9,
    /** How often a waiting run asks whether it was aborted. */
    probeMs: 200,
  },
  /** How long a stopping worker lets calls in flight finish. */
  shutdownGraceMs: 60_000,
  /** How much of an error from Temporal's SDK a line of the log shows. */
  loggedErrorCharacters: 2000,
  payloadMetadataBytes: 64,
  markerRefreshMs: 1000,
  markerPollMs: 250,
  /** How often a lock looks whether its holder is still there. */
  holderPollMs: 5000,
  /** So much of the task queue's name begins that of a throttle's. */
  turnQueueBytes: 160,
  /** Added to the period of a rate. Calls arrive a little unevenly, and a service that counts would see one too many. */
  turnSlackMs: 100,
  /** A stale marker is watched for this long, since its worker may live and have only now got the store back. */
  markerGraceMs: 2500,
  /** A larger result is kept among the store's values, and its marker refers to it. */
  markerResultBytes: 4 * KiB,
  /** A marker is stale after this or the heartbeat timeout, whichever is longer. S3 tells time in whole seconds. */
  markerStaleMs: 4000,
  batchYieldMs: 100,
  /** How often a tool must answer quickly before its reads share an activity, and for how long that begins calls. */
  sharesAfter: 8,
  stretchMs: 100,
  /** A change is refused if its undo would have to keep more than `undoBytes` or `undoEntries`. */
  files: { undoBytes: 256 * MiB, undoEntries: 10_000, listedEntries: 100_000, linksInPath: 40 },
  tables: {
    /** What a sheet of Excel holds. */
    rows: 1_048_576,
    columns: 16_384,
    cellCharacters: 32_767,
    /** Rows that are looked at to tell the delimiter, or to find the header under a title. */
    sampledRows: 50,
    /** Other calls get a turn after this much reading or writing. */
    yieldBytes: 16 * KiB,
    yieldRows: 1000,
  },
  commands: {
    /** Between TERM and KILL, for a command that is ended. */
    stopGraceMs: 250,
    /** How long its children, such as a `tee`, may go on printing once it has exited. */
    lastOutputMs: 250,
    /** Its error shows this much of the end of each stream. */
    errorTailCharacters: 3 * KiB,
    /** Each end of a stream that is cut. Four of them fit in an output, even at six bytes of JSON for each byte. */
    keptEndBytes: 512 * KiB,
    /** How far a cut moves to fall between lines or words. */
    cutSearchBytes: 4 * KiB,
  },
  telemetry: {
    /** A worker holds this many spans for its collector, and drops any more. */
    queuedSpans: 16_384,
    batchSpans: 1024,
    /** How long a span waits for others to be sent with. */
    flushMs: 200,
    /** How long a batch is offered to the collector, retries included. */
    exportMs: 5000,
    /** How long a stopping worker waits for its last spans to be taken. */
    closeMs: 2000,
    findRunMs: 10_000,
    rememberedExecutions: 10_000,
    attributeCharacters: 1024,
    warnEveryMs: 600_000,
  },
  logs: {
    /** An attempt keeps this much of its start and of its end, and up to a segment more. */
    keptEndBytes: 5 * MiB,
    segmentBytes: 192 * KiB,
    /** A smaller segment is written again as it grows, so that a slow log does not take an object for each line. */
    rewrittenBytes: 32 * KiB,
    /** A shorter passage counts for this much, since its time and its stream take room too. */
    leastPassageBytes: 8,
    /** How long a line waits for its end, then for others to be stored with, and then for a follower's next look. */
    unfinishedMs: 100,
    flushMs: 100,
    pollMs: 140,
    /** With `flushMs`, these bring a piece of a model's reply to a follower within 250 ms. */
    unfinishedReplyMs: 30,
    busyPollMs: 50,
    /** How long after a model's last line a follower looks that often. */
    busyMs: 10_000,
    /** How long the terminal waits, while no line comes, for the end of a model's line. */
    stalledMs: 2000,
    /** How long the planner waits to learn whose run it plans for, before it goes on without a log. */
    findRunMs: 5000,
    /** Once a log is being cut, each flush may have to store its whole end. */
    cutFlushMs: 400,
    unfinishedCharacters: 64 * KiB,
    /** How long a call's result waits for its log. It must stay below `toolProcess.handBackMs`. */
    closeMs: 5000,
    /** A store that fails is tried again, until `patienceMs` after the last line, and once more when the call ends. */
    retryMs: 1000,
    patienceMs: 60_000,
    logsInCursor: 32,
    /** What a reader fetches before it needs it. */
    logsAhead: 16,
    segmentsAhead: 4,
  },
  schedules: {
    catchUpMs: 60 * 60_000,
    leastCatchUpMs: 10_000,
    /** The calendar years around a worker's start whose clock changes are mended. Those behind serve backfills. */
    mendedYears: { back: 3, ahead: 10 },
    /** Temporal lists 1,000 times at once, and queues 500 of a backfill. */
    listedTimes: 1000,
    backfillTimes: 500,
    shownTimes: 3,
    /** A time that is due may take this long to get its run, so a backfill leaves it to the schedule. */
    settleMs: 5000,
    /** How long a firing or a backfill keeps others out if its client dies. */
    turnMs: 60_000,
    callsAtOnce: 8,
  },
  commits: { usual: 10, most: 10_000 },
  sandbox: {
    memoryBytes: 256 * MiB,
    /** An interpreter does not count all that it allocates, so its whole process has a bound too. */
    processBytes: 448 * MiB,
    watchMs: 20,
    /** Far more than most machines have cores, so that quick code does not wait behind a few slow steps. */
    processes: 16,
    /** QuickJS must run out of its own stack before Node does, to say where. */
    javascriptStackBytes: MiB,
    nodeStackKiB: 7000,
    prints: 200,
    printedCharacters: 64 * KiB,
    errorCharacters: 64 * KiB,
  },
  models: {
    /** For the judge and the planner. A step has its own `retry`. */
    retry: { attempts: 3, delayMs: 500, backoff: 2, maxDelayMs: 5000 },
    reasonCharacters: 1000,
    /** What a prompt shows of each kind of data before it cuts. */
    judgedCharacters: 48 * KiB,
    argumentCharacters: KiB,
    planCharacters: 24 * KiB,
    resultCharacters: 16 * KiB,
    detailCharacters: 8 * KiB,
    stepsInPrompt: 100,
    rememberedReplies: 64,
    /** Of one call. In base64 they stay within the 32 MB that Anthropic takes. */
    files: 100,
    fileBytes: 20 * MiB,
    /** What a file counts for against `context_tokens`: a large image, or a page. */
    fileTokens: 1600,
    /** Of `context_tokens`: what an agent keeps free for the reply, and how much it drops of its results at a time. */
    replyShare: { least: 0.2, most: 0.5 },
    dropShare: 0.25,
    callsInTurn: 128,
    idDraws: 1000,
    madeUpNameCharacters: 200,
    /** What a worker keeps of conversations, and of the turns that wait for the store. */
    cachedCharacters: 64 * MiB,
    unstoredCharacters: 64 * MiB,
    /** What the planner is told of tools. */
    tools: {
      listedCharacters: 32 * KiB,
      /** Of that, the most that schemas take before the other tools are named. */
      matchedCharacters: 20 * KiB,
      oneCharacters: 12 * KiB,
      summaryCharacters: 70,
      familyCharacters: KiB,
      /** How often it may ask about tools in one planning, and what it then gets. */
      lookups: 3,
      queriesInLookup: 20,
      queryCharacters: 200,
      foundByQuery: 5,
      askedCharacters: 16 * KiB,
    },
  },
  testing: {
    /** Past either of these, a run in memory counts as one that never ends. */
    callsOfStep: 100_000,
    testMs: 60_000,
    dryRunMs: 10 * 60_000,
    /** The longest that a dry run really waits between two calls of a step. */
    dryWaitMs: 1000,
    yieldMs: 20,
    /** How many instances of one loop `--faults` tries, besides the last. */
    faultedInstances: 10,
    differences: 10,
  },
  toolSearch: {
    /** How much of a query, and of a description, is split into words. */
    textCharacters: 4 * KiB,
    /** A word of this length also finds the words that begin with it. */
    leastPrefixCharacters: 4,
  },
  judgmentMs: 2 * 60_000,
  eventsInPage: 2000,
  requestsInWatch: 50,
  /** The most calls in flight that a plan may ask for, unless the policy says otherwise. */
  defaultConcurrencyCeiling: 256,
  /** A shorter part of a secret, left by a cut, gives little away and matches too much. */
  maskedPartCharacters: 4,
  /** JSON may spell a byte with six, so `lossyBytes` of a body that is not text always fit in an output. */
  http: { redirects: 10, excerptBytes: KiB, lossyBytes: 2 * MiB, downloadBytes: 16 * 1024 * MiB },
  /** GitHub asks for a minute's wait where it names none. The margin allows for clocks that differ. */
  github: { pages: 1000, rateLimitMs: 60_000, resetMarginMs: 1000 },
  notify: { attempts: 3, callMs: 10_000, delayMs: 250, longestDelayMs: 5000, messageCharacters: 500 },
  mcp: {
    /** How long a command or a call waits for a server to start, and how long the start may then go on. */
    startMs: 5000,
    longestStartMs: 2 * 60_000,
    /** A server that has never listed its tools is tried again, ever more rarely. */
    retryMs: 1000,
    longestRetryMs: 60_000,
    /** How long a server has to end by itself. */
    stopMs: 500,
    pages: 1000,
    /** A result may hold its output twice, as text and as structure. */
    messageBytes: 40 * MiB,
    logCharacters: 1000,
  },
  /** What `dplan mcp` gives an agent. */
  agent: {
    /** Clients give up on a call after a minute, and the report is read after the wait. */
    waitSeconds: 40,
    catalogMs: 50_000,
    replyCharacters: 32 * KiB,
    pageCharacters: 20 * KiB,
    /** Tried in turn until a reply fits: the room for each value, and the entries of each list. */
    scales: [
      { characters: 8 * KiB, entries: 40 },
      { characters: KiB, entries: 30 },
      { characters: 400, entries: 15 },
      { characters: 400, entries: 5 },
      { characters: 200, entries: 1 },
    ],
    /** In a value that is cut, each part that is kept gets at least this. */
    partCharacters: 200,
    /** A longer request is left to the command line, since a dialog may hide its end. */
    questionCharacters: 4 * KiB,
    questionMs: 60 * 60_000,
    /** Clients bound how often one call may come back for input. */
    questionsInCall: 5,
    rememberedQuestions: 10_000,
    /** Of all the warnings of one resume. */
    warningCharacters: 4 * KiB,
  },
  /** What is read of a run at a time. */
  reading: {
    /** The queries `status` and `step` refuse to give more. A client then reads parts of `partCharacters`. */
    answerCharacters: 32 * MiB,
    partCharacters: 4 * MiB,
    /** How often the parts are read, of a run that changes meanwhile. */
    attempts: 3,
    stepsInPage: 100,
    mostStepsInPage: 20_000,
    /** Of each list in a summary. */
    entries: 40,
    /** The values of a page share this room, each within the two bounds. So do the requests of a summary. */
    pageCharacters: 128 * KiB,
    valueCharacters: { least: 100, most: 8 * KiB },
  },
  /** A page of a run's tree. Each unfolded step is named in a URL. */
  tree: {
    rows: 200,
    mostRows: 1000,
    openSteps: 500,
    textCharacters: 300,
    /** The plan of an ended run is stored with all its events, so that of a larger run is not read for its tree. */
    stepsWithPlan: 2000,
  },
  /** How a worker splits a large payload, so that equal values are stored once. */
  pieces: {
    /** A smaller value stays in the piece around it. */
    leastBytes: KiB,
    /** A long list is cut into stretches of this size, so that a list that grows shares its start. */
    stretchBytes: 16 * KiB,
    /** A piece of this size is a blob of its own. Smaller ones share a blob of `packBytes`. */
    aloneBytes: 64 * KiB,
    packBytes: 256 * KiB,
    /** A payload must load within a workflow task, so it uses only so many older blobs, and none for a sliver. */
    blobsReused: 4096,
    leastShareOfBlob: 1 / 16,
    /** Values are looked for in blobs that were stored whole, up to this size. */
    searchedBytes: 64 * MiB,
    remembered: 300_000,
    blobsAtOnce: 16,
    yieldBytes: 8 * MiB,
  },
  storage: {
    /** How long a query's large answer stays in the store if its reader does not remove it. */
    answerMs: 60_000,
    /** How often a client asks whether the store holds up a run, and how long it bears with that. */
    stallCheckMs: 1000,
    stallGraceMs: 2000,
    /** Temporal tries a failed workflow task again after 10 s, which may be all that a mended store needs. */
    taskPatienceMs: 11_000,
    eventsSearched: 100,
    /** A request to S3 may take this long, and longer by its size. No retry starts after `patienceMs`. */
    requestMs: 3000,
    slowestBytesPerMs: KiB,
    /** How long a request waits for AWS's provider chain. The search goes on, for the next request. */
    credentialsMs: 8000,
    patienceMs: 5000,
    attempts: 5,
    retryMs: 100,
  },
  upkeep: {
    /** On S3 a move is a copy and a delete, which is sent within half of this time or not at all. */
    moveMs: 600_000,
    /** A client's payload has reached Temporal by then, or never will. */
    sendingMs: 300_000,
    /** A worker that was given a write and then stalled may wake this late, and must find the write given up. */
    voidMarkerMs: 3_600_000,
    /** From Temporal taking a payload to a list and a history showing it: a workflow task's 10 s, and the list's lag. */
    showingMs: 15_000,
    /** How long a command waits for Temporal to forget. What must outlast that is left to a later one. */
    forgettingMs: 1500,
  },
  client: {
    /** How long Temporal or a worker may be away. With `callMs`, each must leave time to say so within 15 s. */
    patienceMs: 4000,
    startPatienceMs: 8000,
    followPatienceMs: 10_000,
    callMs: 8000,
    longPollMs: 60_000,
    /** Workers beat every second. After this silence the local one is started again. */
    workerSilenceMs: 2500,
    retryMs: 100,
    quickestPollMs: 30,
    busyPollMs: 250,
    pollShare: 0.1,
    endPollMs: 2000,
    endPollRounds: 10,
    workerBeatMs: 1300,
    slowestPollMs: 500,
    /** For a reader of events, who may be a page that shows each within a second. */
    slowestEventPollMs: 300,
    pollBackoff: 1.4,
    runsInPage: 1000,
    leastRunsInPage: 20,
    idsInQuery: 200,
    historyPage: 10,
    inboxQueries: 8,
  },
  /** How long a process of the local stack may take to become ready. */
  stackStartMs: 60_000,
  /** The same for its console to open a port. Runs go on without one. */
  stackConsoleMs: 10_000,
  /** It then loads nothing unasked for this long, which leaves the cores to the first run. */
  stackConsoleRestMs: 5000,
  /** How long a process of the local stack may take to end before it is killed. */
  stackStopMs: 60_000,
  /** How long a command waits for a replaced worker, which then goes on draining by itself. */
  stackHandoverMs: 3000,
  /** How long the local stack stays up with nothing to do, and how often in that time it looks. */
  stackIdleMs: 30 * 60_000,
  stackIdleChecks: 30,
  stackIdleCheckMs: { least: 250, most: 60_000 },
  /** How often the worker looks whether its data folder was removed, and how long its calls then have to finish. */
  stackRemovalCheckMs: 1000,
  stackRemovalGraceMs: 10_000,
  /** With less free space, the disk counts as full. */
  stackFreeBytes: MiB,
  stackNamedChanges: 6,
  stackPollMs: 20,
  stackPortTries: 3,
  stackLogBytes: 16 * MiB,
  stackLogLines: 15,
  temporalInstallMs: 10 * 60_000,
  signing: {
    leastKeyCharacters: 32,
    /** How far a signed start may lie from the time at which Temporal took it, by their two clocks. */
    startMs: 10 * 60_000,
    /** How long the store remembers that one was used. A copy that was started in time may wait long for a worker. */
    usedStartMs: 7 * 24 * 3_600_000,
  },
  api: {
    /** The largest plan, and room for what goes with it. */
    bodyBytes: versioned.planBytes + MiB,
    bodyDepth: 4 * versioned.nestingDepth,
    mostRuns: 1000,
    /** Of a list of events or lines. A `Link` header leads to the rest. */
    listCharacters: 16 * MiB,
    namedFaults: 5,
    /** How long requests share the tools once they are loaded. An edit of a module counts after that. */
    catalogMs: 30_000,
    streams: 1000,
    streamsOfPerson: 250,
    /** What the streams of one run share. One that falls further behind reads for itself. */
    feedCharacters: MiB,
    /** What a server keeps of the ended runs that it has read, and for how long after the last reading. */
    endings: { runs: 32, steps: 250_000, keptMs: 5 * 60_000 },
    /** Of the steps that a resume would run again. */
    stepsAgain: 200,
    /** The name of a file of the console changes with its content. */
    assetSeconds: 365 * 24 * 3600,
    /** Proxies close a connection that is silent for a minute. */
    keepAliveMs: 15_000,
    /** How long a command waits for the server's reply. */
    replyMs: 5 * 60_000,
  },
  hooks: {
    bodyBytes: 5 * MiB,
    /** How far a signed time may lie from the server's, either way. */
    toleranceMs: 5 * 60_000,
    /** How long Temporal may be away. Slack waits 3 s for a reply. */
    patienceMs: 2000,
    /** Of the hex digest in a run's id. After a change, a copy of an earlier delivery would pass for a new one. */
    digestCharacters: 32,
  },
  signIn: {
    leastTokenCharacters: 20,
    sessionMs: 12 * 3_600_000,
    /** How long the local stack's link holds, and how long somebody may take at the provider. */
    linkMs: 15 * 60_000,
    flowMs: 15 * 60_000,
    providerMs: 10_000,
    bodyBytes: 16 * KiB,
    /** A browser drops a cookie of over 4 KiB, and the path to return to is kept in one. */
    cookieCharacters: 4000,
    pathCharacters: 2500,
    /** How long a browser is to refuse plain http for a server that has https. */
    httpsSeconds: 180 * 24 * 3600,
  },
  /** An idle connection must outlast a load balancer's, mostly 60 s. `closeMs` is for requests under way at a stop. */
  listening: { keepAliveMs: 75_000, closeMs: 9000 },
  /** Of a message's token. With a sender's name before it, a run still keeps it whole. */
  tokenCharacters: 500,
  /** The most names that one gate lists, and the most approvals that it asks for. */
  approvers: 64,
  /** Decisions that `--yes` or a pattern has in flight. */
  approvalsAtOnce: 16,
  /** What a command shows before it cuts, and names the command that shows the rest. */
  shownSteps: 30,
  shownRuns: 50,
  /** One line of a node's label. The longest step id fits. */
  diagramLabelCharacters: 100,
  shownRequests: 5,
  shownLines: 40,
  /** Each argument is cut by itself, so that a long one cannot hide the next. */
  shownEntryLines: 10,
  shownEntryCharacters: 800,
  jsonItemsInWrite: 1000,
  liveRows: 20,
  liveFrameMs: 100,
  /** Keys that arrive this soon after a request is shown were not meant for it. */
  typeAheadMs: 250,
  /** A longer value is edited in the editor. */
  inlineEditCharacters: 300,
  shownCharacters: 4 * KiB,
  shownEventCharacters: 400,
  shownAsYamlCharacters: 256 * KiB,
} as const;
