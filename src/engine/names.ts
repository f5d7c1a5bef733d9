/** The names that a run's expressions can read. */
import { ExpressionError, LazyObject, type Scope as Names } from '../expression/index.js';
import type { Json, StepError } from '../protocol.js';
import { iso, type Run, type Scope, type Step } from './run.js';
import { shorten } from './values.js';

export function outputOf({ record }: Step): Json {
  return record.status === 'completed' ? (record.output ?? null) : null;
}

function errorOf({ record }: Step): Json {
  return record.error ? { ...record.error } : null;
}

function viewOf(step: Step): LazyObject {
  return new LazyObject(
    () => ['output', 'status', 'error'],
    (key) => {
      if (key === 'output') return outputOf(step);
      if (key === 'status') return step.record.status;
      return key === 'error' ? errorOf(step) : undefined;
    },
  );
}

export function planNames(run: Run, scope: Scope): Names {
  const { state } = run;
  return {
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
  const self = new LazyObject(
    () => ['idempotency_key'],
    (key) => (key === 'idempotency_key' ? idempotencyKey(run, step) : undefined),
  );
  return { ...planNames(run, step.scope), step: self };
}

/** Short and plain whatever the step's address is, since services bound the keys that they take. */
export function idempotencyKey(run: Run, step: Step): string {
  return `${run.state.seed}-${hash(step.id)}`;
}

/** 64-bit FNV-1a, as two halves. Stored runs depend on it. */
function hash(text: string): string {
  let [high, low] = [0xcbf29ce4, 0x84222325];
  for (let at = 0; at < text.length; at++) {
    low = (low ^ text.charCodeAt(at)) >>> 0;
    const product = low * 0x1b3;
    high = (Math.imul(high, 0x1b3) + (low << 8) + Math.floor(product / 2 ** 32)) >>> 0;
    low = product >>> 0;
  }
  return high.toString(16).padStart(8, '0') + low.toString(16).padStart(8, '0');
}

export type Evaluated<T> = { value: T; error?: undefined } | { error: StepError };

/** Turns a fault in the plan's expressions into data. Any other exception is a bug, and passes. */
export function tryField<T>(field: string, evaluation: () => T): Evaluated<T> {
  try {
    return { value: evaluation() };
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    const message = [`In \`${field}\`: ${error.message}`, error.hint].filter(Boolean).join(' ');
    return { error: { type: error.type, message: shorten(message) } };
  }
}
