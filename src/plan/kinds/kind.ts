/** What the reader, the checks, the compiler and `explain` ask of each kind of step. */
import type { z } from 'zod';
import type { CatalogView } from '../check/catalog.js';
import type { ExpressionField, Names } from '../check/expression-field.js';
import type { Findings } from '../check/findings.js';
import type { Shape } from '../check/shape.js';
import type { CompiledPlan } from '../compiled.js';
import type { PlanOutline, StepOutline } from '../outline.js';
import type { Path } from '../path.js';
import type { Rewrite } from '../rewrite.js';
import type { Step } from '../schema.js';
import type { CommonField } from '../step-fields.js';

/**
 * A step is of the kind whose name it has as a field. `Value` is what that field holds, and `Action` its compiled
 * form. Histories hold actions and digests cover them, so a key of one may be added and never changed.
 */
export interface Kind<Value, Action extends { kind: string }> {
  /** Shown in editors, and to the planner. */
  description: string;
  /** Its rules, for the reference. The first says what its output is. */
  details: readonly string[];
  /** A field that holds steps is given their schema. */
  schema: z.ZodType<Value> | ((steps: z.ZodType<Step[]>) => z.ZodType<Value>);
  /** Reads other spellings of the value, given the reader of a whole plan's. Null if it has none. */
  spellings: ((plan: Rewrite) => Rewrite) | null;
  /** Fields that are an error on such a step. */
  refuses: readonly CommonField[];
  /** Fields that do nothing on such a step, each with the hint of its warning. */
  ignores: Partial<Record<CommonField | `${CommonField}.${string}`, string>>;

  /** The tools that it names. The run learns their effects and gates before it starts. */
  tools(value: Value, catalog: CatalogView): string[];
  /** The named plans that it may run, each with its place in the value. */
  plans?(value: Value): { name: string; path: Path }[];
  /** The tool that takes the step's `args`, which may then hold secrets. */
  argsTool(value: Value): string | undefined;
  /** The expressions in the value, which lies at `path`. `names` is what the step may read. */
  expressions(value: Value, path: Path, names: Names, step: StepOutline): Iterable<ExpressionField>;
  /** Finds the faults that the schema cannot see. */
  check(value: Value, step: StepOutline, catalog: CatalogView, findings: Findings): void;
  /** What is known of the output, for the checks of the steps that read it. */
  output(value: Value, catalog: CatalogView): Shape;

  compile(value: Value, step: StepOutline, compilePlan: (plan: PlanOutline) => CompiledPlan): Action;
  explain(action: Action): ActionFacts;
}

/** What can be said of an action without running it. */
export interface ActionFacts {
  /** A few words for tables and diagrams. */
  label: string;
  /** The name under which the policy gates it, and knows its effect. Null if it makes no call. */
  callee: string | null;
  /** The tools that it may call, and so write with, as globs. */
  tools: string[];
  /** The named plans that it may choose to run. */
  plans?: string[];
  /** Set if a model writes its output, or its steps. An agent also chooses its calls. */
  model?: 'agent' | 'llm' | 'planner';
  /** It may take in text from outside the run, other than through a tool or an expression. */
  readsOutside?: boolean;
  /** It counts against the plan's `concurrency`. */
  takesSlot: boolean;
  /** Without an estimate, its cost is unknown and not zero. */
  mayCost: boolean;
  /** What it does is decided during the run. */
  openEnded: boolean;
  /** How long it takes, if the action itself says. It may hold an expression. */
  duration?: string | number;
}
