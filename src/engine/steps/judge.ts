/** Judges a step that has succeeded or spent its retries: by rules, then by a model, then by default. */
import { expandText, isTrue, type Scope as Names } from '../../expression/index.js';
import { inTemplates } from '../../expression/references.js';
import { limits } from '../../limits/versioned.js';
import { shorten } from '../../protocol/safe-text.js';
import { isPermanent, type JudgeQuestion, type Judgment, type Rule, type StepError } from '../../protocol.js';
import { cutShort, isAborted, mayGoOn } from '../ending/early.js';
import { describeGoal } from '../ending/goal.js';
import { readIn, readInPlan, union } from '../guard/flow.js';
import { wantReplan } from '../revisions/replan.js';
import { idempotencyKey } from '../run/keys.js';
import { planNames, stepNames, tryField } from '../run/names.js';
import { hasCommonRules, log, type Run, type Step } from '../run/run.js';
import { escalate, failStep } from './failure.js';
import { errorOf, resultOf, setError } from './ledger.js';
import { effectOf, endStep, moveTo, toolOf } from './moves.js';
import { attemptLimit, attemptsLeft, attemptsOf, countAttempts, tryAgain } from './retry.js';
import { comesOfUnknown, passOver } from './unknown.js';

/** `error` is null for a success. */
export function judge(run: Run, step: Step, error: StepError | null): void {
  if (comesOfUnknown(run, step, error)) return passOver(run, step);
  const { role } = step.spec;
  // What an agent says is judged once it is its answer.
  if (step.undoes ?? (role === 'turn' && !error)) return conclude(run, step, error);
  const byRule = matchRule(run, step, error);
  if (byRule) return applyJudgment(run, step, byRule, error);
  const wantsModel = error
    ? run.state.plan.settings.judge.llm && role !== 'call' && mayGoOn(run, step)
    : step.spec.judge?.criteria !== undefined;
  if (wantsModel) {
    setError(step.record, error ? { type: error.type, message: error.message } : undefined);
    return moveTo(run, step, { name: 'following', next: 'judge' });
  }
  // Without this, a step that was sent back and then mended would show `retry` as its last judgment.
  if (!error && step.record.attempt.judgments) {
    record(run, step, {
      action: 'accept',
      reasoning: 'No rule matched.',
      feedback: null,
      rule_matched: null,
      confidence: 1,
      llm_used: false,
    });
  }
  conclude(run, step, error);
}

/** A task has been handed in, given up or left too long. That is one attempt. */
export function judgeTask(run: Run, step: Step, error: StepError | null): void {
  countAttempts(step, 1);
  judge(run, step, error);
}

function conclude(run: Run, step: Step, error: StepError | null): void {
  if (error) failStep(run, step, error);
  else endStep(run, step, 'completed');
}

function matchRule(run: Run, step: Step, error: StepError | null): Judgment | undefined {
  const { environment, plan } = run.state;
  const own = step.spec.judge?.rules ?? [];
  if (own.length === 0 && !hasCommonRules(run)) return undefined;
  const byPriority = (rules: Rule[]): Rule[] => rules.toSorted((a, b) => b.priority - a.priority);
  const facts = factsOf(run, step, error);
  for (const rule of [...byPriority(environment.judge.rules), ...byPriority([...own, ...plan.settings.judge.rules])]) {
    const names = { ...(own.includes(rule) ? stepNames(run, step) : planNames(run, run.root.scope)), ...facts };
    const warn = ({ message }: StepError): void =>
      log(run, { type: 'warning', step_id: step.id, message: `Rule "${rule.id}": ${message}` });
    const matched = tryField('when', () => isTrue(rule.when, names));
    if (matched.error) warn(matched.error);
    if (matched.error || !matched.value) continue;
    const { id, action, when, feedback: template } = rule;
    const feedback = tryField('feedback', () =>
      template === undefined ? null : shorten(expandText(template, names), limits.errorMessageCharacters),
    );
    if (feedback.error) warn(feedback.error);
    noteFed(run, step, template, own.includes(rule));
    return {
      action,
      reasoning: `Rule "${id}" matched: ${shorten(when, 200)}`,
      feedback: feedback.error ? (template ?? null) : feedback.value,
      rule_matched: id,
      confidence: 1,
      llm_used: false,
    };
  }
  return undefined;
}

/** A rule of the plan may read any step, and one that has yet to end now may have by the time the guard asks. */
function noteFed(run: Run, step: Step, template: string | undefined, isOwn: boolean): void {
  const { attempt } = step.record;
  const references = inTemplates(template);
  const read = isOwn ? readIn(run, step, references) : readInPlan(run, run.root, references);
  if (read) attempt.fed = union([attempt.fed, read]);
}

function factsOf(run: Run, step: Step, error: StepError | null): Names {
  const { spec, record } = step;
  return {
    output: resultOf(record).output ?? null,
    success: error === null,
    error: error?.message ?? null,
    error_type: error?.type ?? null,
    goal: describeGoal(run.state.plan.root.goal),
    step: {
      id: step.id,
      description: spec.description ?? null,
      attempts: attemptsOf(step),
      max_retries: attemptLimit(step),
      idempotency_key: idempotencyKey(run, step),
    },
  };
}

export function questionFor(run: Run, step: Step): JudgeQuestion {
  const { id, spec, record } = step;
  return {
    step: {
      id,
      description: spec.description ?? null,
      tool: toolOf(spec),
      args: record.attempt.args ?? {},
      attempts: attemptsOf(step),
      max_retries: attemptLimit(step),
    },
    goal: describeGoal(run.state.plan.root.goal),
    criteria: spec.judge?.criteria ?? null,
    output: resultOf(record).output ?? null,
    error: errorOf(record) ?? null,
  };
}

function record(run: Run, step: Step, judgment: Judgment): void {
  (step.record.attempt.judgments ??= []).push(judgment);
  log(run, { type: 'judgment', step_id: step.id, ...judgment });
}

/** Takes the model's judgment of a step. */
export function endJudging(run: Run, step: Step, judgment: Judgment): void {
  if (isAborted(run, step)) cutShort(run, step);
  else applyJudgment(run, step, judgment, errorOf(step.record) ?? null);
}

function applyJudgment(run: Run, step: Step, judgment: Judgment, error: StepError | null): void {
  record(run, step, judgment);
  const said = judgment.feedback ?? judgment.reasoning;
  const judged = { type: 'judged', message: error ? `${said} (${error.message})` : said };
  switch (judgment.action) {
    case 'accept':
      return conclude(run, step, error);
    case 'fail':
      return failStep(run, step, judged);
    case 'escalate':
      return escalate(run, step, 'judged', error ?? judged);
    case 'replan':
      endStep(run, step, error ? 'failed' : 'completed', error ?? undefined);
      return wantReplan(run, step.id, error ?? judged, said);
    case 'retry':
      // Arguments that fail once fail every time, and spend no attempt.
      if (error && (isPermanent(error) || !step.record.attempt.args)) return failStep(run, step, error);
      step.record.attempt.feedback = said;
      // No judgment repeats a write: only a person can know that another call is safe.
      if (effectOf(run, step) === 'write' && (!error || attemptsLeft(step) > 0))
        return escalate(run, step, 'judged', error ?? judged);
      if (attemptsLeft(step) > 0 && mayGoOn(run, step)) return tryAgain(run, step, judged);
      return failStep(run, step, judged);
  }
}
