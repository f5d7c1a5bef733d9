/** The names that a run's expressions can read. */
import { ExpressionError, LazyObject, type Scope as Names } from '../expression/index.js';
import { limits } from '../limits.js';
import { shorten } from '../protocol/safe-text.js';
import type { Json, StepError } from '../protocol.js';
import { hasStepEnded, iso, type Run, type Scope, type Step } from './run.js';
import { isLoop } from './tree.js';

/** A list over a loop's instances. Once the loop has ended it cannot change, so many readers share one. */
function listOf(loop: Step, name: 'output' | 'instances', entry: (instance: Step) => Json): Json[] {
  const { inner, record } = loop;
  if (!inner || !isLoop(loop)) return [];
  return hasStepEnded(record) ? ((inner.lists ??= {})[name] ??= inner.steps.map(entry)) : inner.steps.map(entry);
}

export function outputOf(step: Step): Json {
  const { record } = step;
  if (record.items) return listOf(step, 'output', outputOf);
  return record.status === 'completed' ? (record.output ?? null) : null;
}

function errorOf({ record }: Step): Json {
  return record.error ? { ...record.error } : null;
}

function itemOf({ group, index }: Step): Json {
  return group.owner?.record.items?.[index ?? -1] ?? null;
}

function instanceOf(step: Step): Json {
  return { item: itemOf(step), status: step.record.status, output: outputOf(step), error: errorOf(step) };
}

function viewOf(step: Step): LazyObject {
  return new LazyObject(
    () => ['output', 'status', 'error', ...(isLoop(step) ? ['instances'] : [])],
    (key) => {
      if (key === 'output') return outputOf(step);
      if (key === 'status') return step.record.status;
      if (key === 'instances') return listOf(step, key, instanceOf);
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
  if (step.undoes) return { ...stepNames(run, step.undoes), output: step.undoes.record.output ?? null };
  const self = new LazyObject(
    () => ['idempotency_key'],
    (key) => (key === 'idempotency_key' ? idempotencyKey(run, step) : undefined),
  );
  const names = { ...planNames(run, step.group.scope), step: self };
  return step.index === undefined ? names : { ...names, item: itemOf(step), index: step.index };
}

/** The last revision that made the step, or one around it, new work. */
export function generationOf({ record, group: { owner } }: Step): number {
  return Math.max(record.generation ?? 0, owner ? generationOf(owner) : 0);
}

/** Short and plain whatever the step's address is, since services bound the keys that they take. */
export function idempotencyKey(run: Run, step: Step): string {
  const { undoes } = step;
  const generation = Math.max(step.record.generation ?? 0, generationOf(undoes ?? step));
  return `${run.state.seed}-${hash(undoes ? `undo ${step.id}` : step.id)}${generation > 0 ? `-${generation}` : ''}`;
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
    return { error: { type: error.type, message: shorten(message, limits.errorMessageCharacters) } };
  }
}
