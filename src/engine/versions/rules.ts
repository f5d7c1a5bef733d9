/**
 * Every rule of the engine that has changed, with the version that brought it. A run follows the rules of its
 * `state.version`, so its history replays as it was written. This is the only way in which behaviour ever changes.
 */
export const Rule = {
  /** What stood inside a gated sub-plan keeps a gate wherever a planner or an agent moves it. */
  gatesFollowCalls: 2,
  /** Once a person has had to approve what the planner wrote, they approve each later plan of it. */
  plansNeedApproval: 2,
  /** A planner is shown the unfinished sub-plans that it wrote for goals. */
  writtenPlansAreTold: 2,
  /** A planner that drops failed work and adds nothing has given up. */
  droppingIsGivingUp: 2,
  /** Steps inside one that must open again are restarted like any other, and every ledger is kept whole. */
  restartsKeepLedgers: 2,
  /** A call that differs from the last one under its key gets a new key, even if only a decision changed it. */
  oneCallForKey: 2,
  /** A person's `retry` ends a doubt also when the next call goes out in a batch. */
  batchesEndDoubts: 2,
  /** A write that returned and then failed asks before the same call is made again. */
  failedWritesAsk: 2,
  /** Such a write, like one in doubt, is known under a new id, whatever key it passes on or edit it was given. */
  questionsFollowCalls: 2,
  /** The undo of a write that took effect stays as it was, whatever a revision makes of the step. */
  undosKeepTheirTool: 2,
  /** A step that was dropped and is listed again counts again, with all that is inside it. */
  relistedStepsCount: 2,
  /** A step that is admitted again is not skipped because a revision has restarted one of its needs. */
  needsAreWeighedOnce: 2,
  /** A revision is refused if it makes a cycle with a step that it does not list. */
  mergedCyclesAreRefused: 2,
  /** A gate that a revision adds to an open sub-plan asks. */
  addedGatesAsk: 2,
  /** After a rollback, a loop with no work left to keep works out its list again. */
  undoneLoopsStartOver: 2,
  /** A run says so when it keeps a loop's old list, skips a step that has written, or goes on past an undo in doubt. */
  keptWorkIsTold: 2,
  /** A decision that was sent before the deadline wins over an expiry that the run has not acted on. */
  timelyDecisionsWin: 2,
  /** A task fails at its `timeout`. */
  tasksTimeOut: 2,
  /** A poll that returns resets the count of attempts. */
  pollsResetAttempts: 2,
  /** A delay that a tool or a server asks for is at most an hour. */
  askedDelaysAreBounded: 2,
  /** Finished work is compared field by field, and `retry` and `timeout` are no change to it. */
  finishedWorkByField: 2,
  /** A resume reruns a `run_if: always` step whose result has gone stale, or warns of it. */
  staleStepsRerun: 2,
  /** An ending run leaves its state in its history. */
  stateIsArchived: 2,
  /** A workflow that Temporal's cron starts is refused. */
  cronIsRefused: 2,
  /** A batch tells its tool the effect that the step has given it. */
  batchesTellEffect: 2,
  /** `from_json`, and a signal from another language, keep the digits of an integer past 2^53, as text. */
  integersKeepDigits: 2,
  /** A prompt, a task or a goal that is null fails its step. */
  nullIsNoPrompt: 2,
  /** What a step gives to its sub-plan is held to the inputs that the sub-plan declares. */
  inputsAreChecked: 2,
  /** The report has the run's inputs. */
  inputsAreReported: 2,
  /** The report has the run's labels and who started it, and each step's needs. */
  originIsReported: 2,
  /** The notice of a failure names the step. */
  noticesNameSteps: 2,
  /** Nobody completes a step over the head of a write in doubt inside it. */
  innerDoubtsBarCompleting: 2,
  /** A server's signature is checked, and the record of a decision says whether its sender was proved. */
  sendersAreVerified: 2,
  /** An approval lists its gates, which are worked out again after a change to the call. */
  gatesAreListed: 2,
  /** A run that is due to continue as new first checks the decision for which an update waits. */
  updatesAreAnswered: 2,
  /** A model that is given feedback is shown the answer that it was about. */
  retriesShowAnswers: 2,
  /** A planner is told the tool and the arguments of each earlier step, and why a person rejected one. */
  plannersSeeCalls: 2,
  /** The reads of a tool that has proved quick share activities. */
  quickReadsShare: 2,
} as const;

export const firstVersion = 1;
export const latestVersion = 2;

export function has({ state }: { state: { version: number } }, rule: (typeof Rule)[keyof typeof Rule]): boolean {
  return state.version >= rule;
}
