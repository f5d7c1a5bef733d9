/** The names that a run's expressions can read. */
import {
  expandText,
  expandWords,
  ExpressionError,
  LazyObject,
  roundsIntegers,
  type Scope as Names,
} from '../../expression/index.js';
import { limits } from '../../limits/versioned.js';
import { shorten } from '../../protocol/safe-text.js';
import type { Json, StepError } from '../../protocol.js';
import type { Nesting } from '../kinds/kind.js';
import { errorOf, resultOf } from '../steps/ledger.js';
import { hasCompleted, hasStepEnded, statusOfStep } from '../steps/record.js';
import { has, Rule } from '../versions/rules.js';
import { idempotencyKey } from './keys.js';
import { iso, type Run, type Scope, type Step } from './run.js';
import { hasInstances, sequenceAround } from './tree.js';

/** A list over a loop's instances. Once the loop has ended it cannot change, so many readers share one. */
function listOf(loop: Step, name: 'output' | 'instances', entry: (instance: Step) => Json): Json[] {
  const { inner, record } = loop;
  if (!inner) return [];
  // A round that was skipped is none of the loop's.
  const counts = (instance: Step): boolean => !sequenceAround(instance) || statusOfStep(instance.record) !== 'skipped';
  const list = (): Json[] => inner.steps.filter(counts).map(entry);
  return hasStepEnded(record) ? ((inner.lists ??= {})[name] ??= list()) : list();
}

export function outputOf(step: Step): Json {
  const { record } = step;
  if (step.inner && hasInstances(step)) return listOf(step, 'output', outputOf);
  return hasCompleted(record) ? (resultOf(record).output ?? null) : null;
}

function refuseUnknown(): never {
  throw new ExpressionError('dry_run', 'A dry run does not know this output.');
}

const unknownOutput = new LazyObject(refuseUnknown, refuseUnknown);

/** As expressions read it. */
export function readableOutput(step: Step, output = outputOf(step)): Json | LazyObject {
  return step.record.attempt.unknown ? unknownOutput : output;
}

function errorView({ record }: Step): Json {
  const error = errorOf(record);
  return error ? { ...error } : null;
}

function instancesAround({ group }: Step): Nesting['instances'] {
  return group.owner?.kind.children?.instances;
}

function instanceOf(step: Step): Json {
  const outcome = { status: statusOfStep(step.record), output: outputOf(step), error: errorView(step) };
  return { ...instancesAround(step)?.describe(step), ...outcome };
}

function viewOf(step: Step): LazyObject {
  return new LazyObject(
    () => ['output', 'status', 'error', ...(hasInstances(step) ? ['instances'] : [])],
    (key) => {
      if (key === 'output') return readableOutput(step);
      if (key === 'status') return statusOfStep(step.record);
      if (key === 'instances') return hasInstances(step) ? readableOutput(step, listOf(step, key, instanceOf)) : [];
      return key === 'error' ? errorView(step) : undefined;
    },
  );
}

/** What every scope of a run starts from. */
export function baseNames(run: Run): Names {
  return has(run, Rule.integersKeepDigits) ? {} : { [roundsIntegers]: true };
}

/** For a prompt, a task or a goal. */
export function expandInstruction(run: Run, template: string, names: Names): string {
  return (has(run, Rule.nullIsNoPrompt) ? expandWords : expandText)(template, names);
}

export function planNames(run: Run, scope: Scope): Names {
  const { state } = run;
  return {
    ...baseNames(run),
    inputs: scope.inputs,
    steps: new LazyObject(
      () => [...scope.steps.keys()],
      (name) => {
        const step = scope.steps.get(name);
        return step && viewOf(step);
      },
    ),
    run: new LazyObject(
      () => ['id', 'started_at'],
      (key) => (key === 'id' ? state.runId : key === 'started_at' ? iso(state.startedAt) : undefined),
    ),
  };
}

export function stepNames(run: Run, step: Step): Names {
  const { undoes } = step;
  if (undoes)
    return { ...stepNames(run, undoes), output: readableOutput(undoes, resultOf(undoes.record).output ?? null) };
  const self = new LazyObject(
    () => ['idempotency_key'],
    (key) => (key === 'idempotency_key' ? idempotencyKey(run, step) : undefined),
  );
  const names = { ...planNames(run, step.group.scope), step: self };
  return step.index === undefined ? names : { ...names, ...instancesAround(step)?.names(step), index: step.index };
}

export type Evaluated<T> = { value: T; error?: undefined } | { error: StepError };

/** Turns a fault in the plan's expressions into data. Any other exception is a bug, and passes. */
export function tryField<T>(field: string, evaluation: () => T): Evaluated<T> {
  try {
    return { value: evaluation() };
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    const message = [`In \`${field}\`: ${error.message}`, error.hint].filter(Boolean).join(' ');
    return { error: { type: error.type, message: shorten(message, limits.errorMessageCharacters) } };
  }
}
