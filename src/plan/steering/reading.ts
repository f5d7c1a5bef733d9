/** Finds the outside text in what the expressions of one plan read. */
import type { Reference } from '../../expression/index.js';
import { isJsonObject } from '../../protocol.js';
import type { CompiledPlan, CompiledStep } from '../compiled.js';
import { source, type Trace, type Traced, worst } from './trace.js';

/** What a plan is given from outside itself, besides single inputs. */
export const keys = { anyInput: 'inputs', choice: 'choice', feedback: 'feedback' } as const;

export const keyOfInput = (name: string): string => `inputs.${name}`;

export interface Result {
  step: CompiledStep;
  output: Traced;
  /** Of its output or its error, if it need not have completed. */
  ending: Traced;
}

/** What the names of a loop hold for its instances. */
export type Locals = Partial<Record<string, Traced>>;

export class Reading {
  private readonly given: ReadonlyMap<string, Trace>;
  private readonly declared = new Map<string, Trace>();
  private readonly anyInput: Traced;

  constructor(
    plan: CompiledPlan,
    given: ReadonlyMap<string, Trace>,
    private readonly results: ReadonlyMap<string, Result>,
  ) {
    // Only the levels are kept, so that the result holds for every step that gives the same.
    this.given = new Map([...given].map(([key, { level }]) => [key, { level, path: [], given: key }]));
    for (const entry of plan.declared ?? []) {
      if (isJsonObject(entry) && entry.untrusted === true && typeof entry.name === 'string')
        this.declared.set(entry.name, source(keyOfInput(entry.name)));
    }
    this.anyInput = worst(Object.keys(plan.inputs).map((name) => this.input(name)));
  }

  fromOutside(key: string): Traced {
    return this.given.get(key);
  }

  /** `reader` is the step that the references stand in, if they do. */
  of(references: Reference[], reader?: CompiledStep, locals: Locals = {}): Traced {
    // With no key, or one that is computed, it may be any.
    const readsAny = references.some(({ name, path }) => name === 'steps' && path.length === 0);
    const any = readsAny ? [...(reader?.needs ?? this.results.keys())] : [];
    const named = references.map(({ name, path: [key, field] }) => {
      if (name === 'inputs') return key === undefined ? this.anyInput : this.input(String(key));
      if (name !== 'steps') return locals[name];
      return key === undefined || field === 'status' ? undefined : this.step(String(key), field, reader);
    });
    return worst([...named, ...any.map((id) => this.step(id, undefined, reader))]);
  }

  private input(name: string): Traced {
    return worst([this.given.get(keyOfInput(name)), this.given.get(keys.anyInput), this.declared.get(name)]);
  }

  private step(id: string, field: string | number | undefined, reader?: CompiledStep): Traced {
    const result = this.results.get(id);
    if (!result) return undefined;
    const mayHaveFailed = result.step.optional ?? result.step.forEach?.tolerate ?? reader?.runIf ?? field === 'error';
    return mayHaveFailed ? result.ending : result.output;
  }
}
