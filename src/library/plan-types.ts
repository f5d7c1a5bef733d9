/** A plan as the compiler checks it. `Calls` are its tools, and `Written` is the plan itself, if it was inferred. */
import type { z } from 'zod';
import type { StepKind } from '../plan/kinds/index.js';
import type { SubPlan } from '../plan/kinds/plan.js';
import type { Plan, Step } from '../plan/schema.js';
import type { Json } from '../protocol.js';
import type { NameIn, Value, Values } from './tool-types.js';

/** So that parts of a plan may be written `as const`. */
type Frozen<Type> = [Json] extends [Type]
  ? Value | undefined
  : Type extends object
    ? { readonly [Key in keyof Type]: Frozen<Type[Key]> }
    : Type;

type OneOrMore<Item> = Item | readonly Item[];

type Field<Written, Key extends string> = Written extends { [Name in Key]?: infer Held } ? Held : unknown;

/** An id may be written as a number or as its digits. */
type IdIn<Written> = Written extends { id: infer Id extends string | number }
  ? Id | `${Id}` | (Id extends `${infer Digits extends number}` ? Digits : never)
  : string | number;

type Question<Kind extends 'llm' | 'agent'> = Frozen<Omit<NonNullable<Step[Kind]>, 'schema' | 'tools'>> & {
  schema?: Values | z.core.$ZodType;
};

/** Nothing has this type. Its name is what the compiler says of a second action. */
interface OnlyOneActionForEachStep {
  readonly onlyOne: never;
}

type Only<Kind extends StepKind> = {
  [Other in Exclude<StepKind, Kind>]?: Other extends 'tool' ? undefined : OnlyOneActionForEachStep;
};

interface CommonFields<Calls, Id> extends Frozen<Omit<Step, StepKind | 'args' | 'needs' | 'undo' | 'expect'>> {
  needs?: OneOrMore<Id>;
  undo?: Calls & { also_failed?: boolean };
  expect?: readonly string[] | Values | z.core.$ZodType;
}

type Actions<Calls, Written> = Frozen<Required<Pick<Step, Exclude<StepKind, 'tool' | 'llm' | 'agent' | 'plan'>>>> & {
  llm: Question<'llm'>;
  agent: Question<'agent'> & { tools?: OneOrMore<NameIn<Calls> | `${string}*${string}`> };
  plan: string | TypedSubPlan<Calls, Exclude<Field<Written, 'plan'>, string | undefined>>;
};

type OtherAction<Fields, Kind = keyof Fields> = Kind extends StepKind & keyof Fields
  ? Pick<Fields, Kind> & Only<Kind> & { args?: Values }
  : never;

type StepWithOneAction<Calls, Id, Written> = CommonFields<Calls, Id> &
  ((Calls & Only<'tool'>) | OtherAction<Actions<Calls, Written>>);

/** `Id` is worked out first: past a spread, the mapping sees only one step of `Written` at a time. */
type Steps<
  Calls,
  Written,
  Id = IdIn<Written extends readonly (infer Each)[] ? Each : unknown>,
> = Written extends readonly unknown[]
  ? { readonly [Index in keyof Written]: StepWithOneAction<Calls, Id, Written[Index]> }
  : readonly StepWithOneAction<Calls, Id, unknown>[];

interface TypedSubPlan<Calls, Written> extends Frozen<Omit<SubPlan, 'steps'>> {
  steps?: Steps<Calls, Field<Written, 'steps'>>;
}

export interface TypedPlan<Calls, Written> extends Frozen<Omit<Plan, 'steps'>> {
  steps?: Steps<Calls, Field<Written, 'steps'>>;
}
