/**
 * The types of error that the product gives, from which the reference is generated. A tool may throw any other, so
 * `StepError.type` is any text, and a test holds the source to these records.
 */
export const stepErrorTypes = {
  tool_error: 'A tool threw an error with no type of its own, or crashed. Or somebody failed a task.',
  timeout:
    "An attempt, an `until`, an approval, a task or a `receive` ran out of time. Or the call's worker stopped answering.",
  connection_error: 'A service or a model could not be reached or answered with a 5xx, or its reply broke off.',
  rate_limit: 'A service or a model asked for fewer calls. Nothing happened, so even a write is retried.',
  invalid_args: "The arguments miss the tool's schema, or the tool or the model's provider refused them.",
  invalid_input: "The `args` of a `plan` step miss the sub-plan's `inputs`.",
  invalid_output:
    "The output misses `expect` or its schema, or is not JSON. Or a model's reply is cut off, refused or empty.",
  missing_data:
    'An expression read an absent key or index, or a key or method of null. Or a prompt, a task or a goal is one expression that gave null.',
  expression: "An expression met a wrong type or value, as in `'a' + 1` or a division by zero.",
  code_error:
    'A `code` step raised an exception, or has a syntax error. The message gives the line, unless JavaScript threw something other than an `Error`, or Python reached for a file, the environment or the clock.',
  limit: 'A bound was passed, such as the size of an output or a prompt, `repeat.max` or `max_turns`.',
  security: 'A tool refused a path or an address that is out of its bounds.',
  denied: "The policy forbids the call, a secret may not be used, or a model's provider lacks a key or credit.",
  unknown_tool: 'The worker has no such tool, or an agent called one that it was not offered.',
  judged: 'The judge failed the step, or sent it back with no attempts left.',
  in_doubt: 'A write began, and nobody knows whether it took effect.',
  cancelled: 'The call was told to stop before it had finished.',
  storage: 'The store cannot be written. A write waits for it, or took effect and its result could not be kept.',
  nested_lock:
    'The step would take a lock inside another, where the checks could not see it, as in a sub-plan that the planner wrote.',
  goal_unmet: 'A success criterion of the plan or a sub-plan does not hold.',
  failed: 'A step inside a loop or a sub-plan counts as failed, and has no error of its own.',
  dry_run: 'In a dry run, the step needs the output of a call that was not made.',
} as const satisfies Record<string, string>;

/** A run that a step stops has that step's error. These are a run's own. */
export const runErrorTypes = {
  budget_exceeded: 'The budget is spent, or a tool reported a cost that cannot be counted against it.',
  aborted: 'The run was aborted, or its workflow was cancelled in Temporal.',
  rejected: "The planner's new plan was rejected.",
  invalid_plan: 'A trigger fired, and its plan or its inputs were refused.',
  saved_state: "The worker cannot read the run's saved state, and has set the run aside for one that can.",
} as const satisfies Record<string, string>;
