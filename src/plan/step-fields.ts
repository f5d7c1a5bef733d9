/** The fields that a step has beside its action. */
import { z } from 'zod';
import { about } from './about.js';
import * as field from './schema-fields.js';

const stepId = z.union([
  z.string().regex(/^[A-Za-z0-9_-]{1,100}$/, 'must be 1 to 100 letters, digits, "_" or "-"'),
  z.int(),
]);
const anyId = z.union([z.string(), z.int()]);

export const commonFields = z.strictObject({
  id: stepId.meta(
    about('Names the step, once in its plan.', [
      'Up to 100 letters, digits, `_` or `-`.',
      'In reports and commands, an instance or a round is `ship[0]`, and a step of a sub-plan is `bill/charge`.',
    ]),
  ),
  description: z.string().optional().describe('Shown to approvers, judges and planners.'),
  args: field.jsonObject
    .optional()
    .meta(
      about('The arguments of the action. Any string may hold ${{ expressions }}.', [
        'They are worked out once, before any approval. All attempts have the same arguments and the same idempotency key.',
      ]),
    ),
  needs: z
    .union([z.array(anyId), anyId])
    .optional()
    .meta(
      about('Steps that must end first. A step that an expression reads is needed too.', [
        'A need may stand anywhere in the list, but must be in the same plan.',
      ]),
    ),
  run_if: z
    .enum(['all', 'any', 'always'])
    .optional()
    .meta(
      about('Run if all needs completed (the default), if any did and none failed, or however they ended.', [
        'The step waits until all its needs have ended, whichever value it has.',
        '`all`: each need completed, or is `optional` and failed.',
        '`any`: at least one need completed, and no required one failed or was rejected.',
        '`always`: in any case, even after a failure has stopped the run, but not after an abort or a spent budget.',
      ]),
    ),
  rerun: z
    .boolean()
    .optional()
    .meta(
      about(
        'With run_if: always, or receive. The step runs again, with a new idempotency key and through its gate, whenever a resume reruns something that it waited for. No planner or agent may set it.',
        [
          'Without it, a resume keeps the finished step and warns. A summary would then still report a failure that has been mended.',
          'In a revision by a planner or an agent, a step with `rerun` is refused unless the current plan has the same step, with `rerun`, in the same place. They may use a named plan that has one.',
        ],
      ),
    ),
  when: field.condition
    .optional()
    .meta(
      about('An expression; false skips the step.', [
        'The steps that need a skipped step are skipped too, as their `run_if` decides. Such skips do not count against the run, and `skip_reason` names the cause.',
        'A condition that cannot be evaluated fails the step.',
      ]),
    ),
  for_each: z
    .union([z.string(), z.array(z.json())])
    .optional()
    .meta(
      about('An expression or a list. Runs one instance for each element, with `item` and `index`.', [
        "Instances run side by side, even under `order: listed`, within the step's `concurrency` and the plan's.",
        '`needs`, `run_if`, `when`, `concurrency` and `tolerate` apply to the whole step. The action and the other fields apply to each instance.',
        'The output is a list in the order of the items, with `null` for an instance that did not complete. An empty list completes at once.',
        'A value that is no list fails the step as `expression`. Going past 100,000 instances and sub-steps in one run fails it as `limit`.',
      ]),
    ),
  concurrency: field.count
    .optional()
    .meta(
      about('With for_each: most instances at once.', [
        'An instance that waits for an approval or a timer keeps its place.',
      ]),
    ),
  tolerate: field.tolerate
    .optional()
    .meta(
      about('With for_each: how many instances may fail, such as 3 or "5%".', [
        'That many instances may fail or be rejected, and the step still completes. The next failure sets off `on_failure` at once. A write in doubt is never tolerated.',
        'After a revision, earlier rejections count against the new value.',
      ]),
    ),
  batch: field.count
    .optional()
    .meta(
      about('With for_each: how many instances may share one activity. Not for writes.', [
        'Quick reads share a Temporal activity without it. A loop that sets it keeps to that size, so `batch: 1` gives each call its own.',
      ]),
    ),
  repeat: field.repeat
    .optional()
    .meta(
      about('Runs rounds one after another, each with `index` and `previous`, the output of the one before or null.', [
        'It goes on any action, but not with `for_each`, `tolerate` or `until`. `needs`, `run_if` and `when` apply to the whole step, and the other fields to each round.',
        "The output is the list of all rounds' outputs. The pause between rounds is a durable timer.",
        'After `max` rounds the step fails as `limit`: raise `max` and resume. Under `on_failure: escalate`, a retry allows one more round.',
        'A round that fails or is rejected ends the step. A resume keeps the rounds before it, and goes on from that one.',
        'When a round is redone by `resume --from`, or was undone, the resume drops all later rounds. If one of those has a write that is in doubt or could not be undone, a person is asked before that call is made again.',
      ]),
    ),
  lock: field.lock
    .optional()
    .meta(
      about('A name, or several. One step of all runs holds each at a time. May hold expressions.', [
        'A lock holds across all runs and workers of a task queue, and serves waiters in the order they came. It keeps out only those who name it. [`dplan locks`](commands.md#locks) shows who holds and who waits.',
        "A step holds it from after its approval until it ends, through retries, an escalation and a write in doubt. An undo takes the locks of its step again, a sub-plan's too.",
        'The name may read all that `args` may, except secrets. In a loop, each instance takes it in turn: to hold it throughout, put the loop in a sub-plan.',
        "**Waiting.** The run stays `running`. Its report, or the step's row, has `waiting_for: {lock, holder}`, and its log has `lock_waiting`, `lock_taken` and `lock_released`. Temporal's own `status` query gives the holder that the run was last told of, and `dplan` the present one.",
        'The wait counts against `budget.duration` and against no `timeout`, and holds up no pause or replan. A paused run keeps its locks and its places in line.',
        '**Time never frees a lock**, and nor does the death of a worker. To free one, end its holder. An abort frees it once the calls have stopped or been given up, and for a plan once the rollback is over. If the holder is terminated in Temporal, it is freed within 30 s after its writes have ended or gone stale, and a write that had not begun never does.',
        'An aborted waiter leaves the line at once, but a resumed run with a rollback to do waits on until it is aborted again. A terminated waiter is listed until its turn, and then passed over.',
        'Never terminate a workflow whose id begins with `lock/`. Its holder would go on without the lock, and those in line would wait until you abort and resume them.',
        '**A lock cannot outlast its run.** If a run ends with a write in doubt, the lock is freed, and a resume takes it again before it asks. So a call that ignores its timeout or an abort, or a request already on its way, can overlap with the next holder.',
        '**No deadlocks.** The names are trimmed, made distinct and taken in sorted order, and whoever holds a lock takes no other. One inside a locked plan or sub-plan is `nested_lock`: give the outer one both names.',
        "A revision cannot change the `lock` of an open run's plan or of a step that holds it, nor the arguments or gate of a sub-plan that holds one. A single step that it changes otherwise lets go, and queues again.",
        '**Limits.** More than 200 characters in a name, 16 names in a field or 1,000 waiters for a lock is `limit`. At most 256 steps of a run hold or queue for locks, and 16 for one name. The others wait inside the run, in listed order.',
      ]),
    ),
  approval: field.approval
    .optional()
    .meta(
      about('Wait for a decision before the call: true, a message, or details.', [
        'An approval covers the call as shown, and its retries. A rejection ends the step `rejected`. The [policy](config.md#policy) can gate a call too, and several gates on one call make one request.',
        '`on_timeout: reject` rejects the step with the error `timeout`, and `abort` aborts the run. Nothing approves on a timeout. A decision that was sent in time counts however late a worker comes back, unless the run has already acted on the expiry.',
        "**Quorums.** A gate with `approvers`, `count` or `not_starter` is a quorum. It takes only decisions that come through [the server](../guides/team.md), which proves who sent them. A raw signal, `--by`, `--yes` and an MCP client's dialog cannot stand in. Put a quorum in the policy if it must hold for every plan, since whoever starts runs can write a plan without it.",
        'The request stays open until `count` people have approved, and an approval counts towards each gate that its author fits. One rejection closes it. Anyone in `approvers` may reject, a starter too.',
        'Changing the arguments opens a new request, in which only the author of the change has approved. The old quorums hold for it, those of sub-plans around it too, with any that the new arguments bring.',
        '**Starters.** Wherever a `not_starter` gate could apply, a start, a revision or a resume must come through the server or from a trigger. That goes by the tools that the plan names, whatever a `when` says. If a planner brings such a tool into a run whose starter was not verified, its plan is refused, or the step fails as `denied`.',
        "A schedule's run is the trigger's, so somebody who fired it by hand may still approve. Somebody who approves and then revises the run no longer counts in an open request.",
        "**After the call.** A write in doubt is settled by one verified person who could have approved it, and whom the policy names if it names any, also after a resume or under a new step id. A person's retry opens the gate again. Both hold for a write, or one more round of a `repeat`, inside a sub-plan that a quorum approved.",
        "**No revision or resume weakens a quorum.** A run remembers each under its step's id, and under the tool or named plan that it gated or stood around. It then holds for every added, changed or planner-written step with that id or tool. Unchanged steps keep the gates that they had.",
        "A quorum with a `when` always asks once its step, a step that it needs or the inputs have changed. If an approved sub-plan is changed, each call in it that has yet to start asks for itself, and so does a step with only a goal, once its steps are written. A quorum that approved a planner's plan also approves each later one.",
        'A revision can still drop a step, so put a quorum on the call that matters, and not on an empty step before it. To be rid of one, start a new run.',
      ]),
    ),
  retry: field.retry
    .optional()
    .meta(
      about('A number of attempts, or details.', [
        "A step has 3 attempts even without this field. [Whether it uses them](../concepts/runs.md) depends on the tool's effect and on the [error's type](diagnostics.md#error-types).",
        'An ordinary error, such as `tool_error`, is retried on a `read` or `idempotent` call only if the step has a `retry` whose `on` is absent or names the type. On a `write`, only if `on` names it.',
        "An error's `retryAfterMs` replaces the next pause.",
        'On a `task` or a `receive`, it only limits how often a judge may send the step back.',
      ]),
    ),
  until: field.until
    .optional()
    .meta(
      about('Repeat a read until a condition holds of its output.', [
        'Every poll has the same arguments. Between polls the step sleeps on a durable timer, so it may wait for days.',
        '`timeout` counts from the first unmet poll. The last poll is made at the deadline, and if that is unmet too, the step fails as `timeout`.',
        'Unmet polls spend no attempt. One that throws does, and is retried as any read is: a missing file or a 404 only if the step has a `retry`. One that returns starts the count again. An attempt that a judge sent back stays spent.',
        "A `when` that cannot be evaluated fails the step. Write `output.get('state')` for a key that appears late.",
      ]),
    ),
  timeout: field.positiveDuration
    .optional()
    .meta(
      about(
        'Longest time for one attempt. Default: 10m, or 10s for code. A task has no default, and fails as `timeout` after this long.',
        ['A `receive` has no default either. A write that times out is in doubt.'],
      ),
    ),
  effect: z
    .enum(['read', 'idempotent'])
    .optional()
    .describe('For shell.execute_command and http.request: says that the call is safe to repeat.'),
  expect: z
    .union([z.array(z.string()), field.jsonObject])
    .optional()
    .meta(
      about('Keys that the output must have, or a JSON Schema for it.', [
        'An output that misses it is `invalid_output`. A `read` or `idempotent` call is then retried with the reason as feedback, and for a `write` a person is asked.',
      ]),
    ),
  judge: z
    .strictObject({
      rules: field.rules,
      criteria: field.name.optional().describe('What a model checks the output against.'),
    })
    .optional()
    .meta(
      about('How the outcome of this step is judged.', [
        '[The judge](../concepts/recovery.md) looks at a step that has succeeded or spent its retries, and never at a write in doubt or an undo.',
        "The config's rules are tried first. The step's and the plan's follow together, by `priority`, the step's first on a tie. A model is asked only if none matches. With no judgment, a success completes and a failure goes to `on_failure`.",
        'In a rule, `error` is the message, and `step` has `id`, `description`, `attempts` and `max_retries`, the limit on attempts. A `when` that cannot be evaluated does not match, and is logged as a warning.',
        '`accept` completes a success. A failure still fails.',
        '`retry` makes another attempt, which gets the feedback. With none left the step fails as `judged`, and an error that is never retried stays as it is. It never repeats a `write`: a person is asked instead, for a write that returned even with no attempts left.',
        '`replan` lets the step end as it did, and the run replans. `escalate` asks a person. `fail` fails the step as `judged`.',
      ]),
    ),
  on_failure: field.onFailure
    .optional()
    .meta(
      about("Overrides the plan's on_failure.", [
        "A step without it takes that of the nearest step around it that has one, and otherwise the plan's.",
      ]),
    ),
  optional: z
    .boolean()
    .optional()
    .meta(
      about('Its failure or rejection does not count against the run.', [
        'Its output is then `null`, and no `on_failure` is set off. In a loop it applies to each instance, so the step completes even if all fail.',
        'A rejection still skips the steps that need it under `run_if: all`. If one of those is required, the run ends `rejected`.',
        'A write in doubt asks a person, optional or not.',
      ]),
    ),
  undo: field.undo
    .optional()
    .meta(
      about('The call that reverses this step in a rollback.', [
        "It passes the policy's gate, unless an approval of the step showed it. A quorum in the policy always asks.",
        'Without it, a rollback uses the undo that the tool registered with `ctx.undoWith`, if any. That is not gated, except by a quorum in the policy.',
        'With `also_failed`, it also runs if the step made a call and did not complete. `output` may then be `null`.',
        'An undo is retried, or falls into doubt, like any call of its tool.',
      ]),
    ),
  estimate: field.estimate
    .optional()
    .meta(
      about('Expected time and cost, for forecasts.', [
        "`dplan explain` adds them up, and the duration feeds a run's time remaining. In a loop it is for one instance.",
      ]),
    ),
  metadata: field.metadata,
});

/** A field that does not name the step's kind. */
export type CommonField = keyof typeof commonFields.shape;
