/** Words the calls that a worker may make ahead: whole where their arguments are known, and else as templates. */
import { Budget } from '../../expression/budget.js';
import {
  analyseExpression,
  expandArgs,
  LazyObject,
  type Reference,
  type Scope as Names,
} from '../../expression/index.js';
import { inTemplates } from '../../expression/references.js';
import { materialise } from '../../expression/scope.js';
import { limits } from '../../limits/versioned.js';
import { isJsonObject, type Json, own, type Read, type SharedCall } from '../../protocol.js';
import { callOf } from '../calls/commands.js';
import { bytesOfCall } from '../run/capacity.js';
import { stepNames, tryField } from '../run/names.js';
import type { Run, Step } from '../run/run.js';
import { sizeOf } from '../run/values.js';
import { hasCondition } from './forecast.js';

export class Layout {
  readonly values: Json[] = [];
  private readonly placeOfValue = new Map<Json, number>();

  /** `places` has the steps of the stretch so far. */
  constructor(
    private readonly run: Run,
    private readonly places: ReadonlyMap<Step, number>,
    private bytes: number,
  ) {}

  /** Gives nothing if the step's expressions fail, or the activity has no room for it. */
  callFor(step: Step, after: number): SharedCall | undefined {
    const worded = tryField('args', () => this.word(step));
    if (worded.error || !worded.value) return undefined;
    this.bytes += bytesOfCall(worded.value) + sizeOf(step.spec.expect);
    return this.bytes > limits.sharing.bytes ? undefined : { ...callOf(this.run, step), ...worded.value, after };
  }

  private word(step: Step): Pick<SharedCall, 'args' | 'secrets' | 'template'> | undefined {
    const { args = {}, needs } = step.spec;
    const names = stepNames(this.run, step);
    const when = hasCondition(step) ? step.spec.when : undefined;
    // A step needs all that it reads.
    if (when === undefined && !needs.some((name) => this.placeOf(step, name) !== undefined)) {
      const { args: known, secrets } = expandArgs(args, names);
      return { args: known, ...(secrets.length > 0 && { secrets }) };
    }
    const references = [...inTemplates(args), ...(when === undefined ? [] : analyseExpression(when).references)];
    // The worker's view of a step lacks what only a computed key can find in the engine's.
    if (references.some(({ name, path, dynamic }) => name === 'steps' && path.length === 1 && dynamic))
      return undefined;
    return { args, template: { when, reads: references.flatMap((each) => this.read(step, names, each) ?? []) } };
  }

  private placeOf({ group }: Step, name: string): number | undefined {
    const step = group.scope.steps.get(name);
    return step && this.places.get(step);
  }

  /** Follows a reference for as long as it names keys, so that only that part of a value is sent. */
  private read(step: Step, names: Names, { name, path: keys }: Reference): Read | undefined {
    const [first] = keys;
    const call = name === 'steps' && typeof first === 'string' ? this.placeOf(step, first) : undefined;
    if (call !== undefined) return { path: [name, String(first)], call };
    const path = [name];
    let value = own(names, name);
    if (value === undefined) return undefined;
    for (const key of keys) {
      if (typeof key !== 'string') break;
      const inner: Json | LazyObject | undefined =
        value instanceof LazyObject ? value.get(key) : isJsonObject(value) ? own(value, key) : undefined;
      if (inner === undefined) break;
      path.push(key);
      value = inner;
    }
    return { path, value: this.place(materialise(value, new Budget())) };
  }

  private place(value: Json): number {
    let at = this.placeOfValue.get(value);
    if (at !== undefined) return at;
    this.bytes += sizeOf(value, limits.sharing.bytes);
    // A value that is too large ends the stretch, and must not go with it.
    at = this.values.push(this.bytes > limits.sharing.bytes ? null : value) - 1;
    this.placeOfValue.set(value, at);
    return at;
  }
}
