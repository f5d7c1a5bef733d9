/** All that the engine needs to know of one kind of step. Outside this folder, only `toolOf` asks which kind a step is. */
import type { Scope as Names } from '../../expression/index.js';
import type { Action, CheckedPlan, CompiledPlan, CompiledStep } from '../../plan/compiled.js';
import type { DecisionCheck, Json, JsonObject, SecretSlot } from '../../protocol.js';
import type { Tainted } from '../guard/flow.js';
import type { JobCommand } from '../messages.js';
import type { Merge } from '../revisions/merge.js';
import type { Evaluated } from '../run/names.js';
import type { Group, Run, Step } from '../run/run.js';
import type { RunState } from '../run/state.js';
import type { Inside } from '../steps/record.js';

export type ActionOf<Name extends Action['kind']> = Extract<Action, { kind: Name }>;

export interface Kind<A extends Action = Action> {
  /** Does the step's work, once it has been admitted. */
  begin(run: Run, step: Step<A>): void;
  /** The time that it slept until has come. */
  timer(run: Run, step: Step<A>): void;
  /** What a request shows of the work, beside its tool and arguments. */
  preview(run: Run, step: Step<A>): JsonObject;
  /** What its gate covers: the name under which a run remembers the gate, for when a planner rewrites the step. */
  gateName(action: A): string | undefined;
  /** Its result speaks of the work before it, and is out of date once a resume runs that again. */
  goesStale?: true;
  /** What a decision to modify may change. */
  editable: 'args' | 'prompt' | null;
  /** Why the step cannot take these changes to its arguments, if it cannot. */
  refuseEdit?(run: Run, step: Step<A>, args: JsonObject): string | undefined;
  /** What the worker must check of the arguments that a decision would leave it with, if it calls no tool. */
  checkEdit?(run: Run, step: Step<A>, args: JsonObject): DecisionCheck | undefined;
  /** Works out its arguments, if they are not its `args`. */
  expandArgs?(run: Run, step: Step<A>, names: Names): Evaluated<{ args: JsonObject; secrets: SecretSlot[] }>;
  /** Starts what must be done before the gate can show the step, if anything must, and says whether it did. */
  prepare?(run: Run, step: Step<A>): boolean;
  /** The names of the locks that its action brings, beside the step's own `lock`. */
  innerLock?(run: Run, step: Step<A>): Evaluated<Json>;
  /** Starts the job for which it has queued, if that is no call. */
  startJob?(run: Run, step: Step<A>): JobCommand;
  /** Whether a model does its work, for the guard. */
  model?(action: A): 'agent' | 'other' | undefined;
  /** Where its output and its error come from, if not just from what it takes in. */
  taint?(run: Run, step: Step<A>): Tainted;
  /** For a kind whose work is a call. */
  call?: Calling<A>;
  /** For a kind that has other steps inside. */
  children?: Nesting<A>;
}

export interface Calling<A extends Action = Action> {
  /** The tool, as the worker and the policy know it. */
  tool(action: A): string;
  /** What that tool gets, once the step has its arguments. */
  args(run: Run, step: Step<A>): JsonObject;
  /** The step's output, given what the tool returned. */
  take?(step: Step<A>, output: Json): Json;
  timeoutMs: number;
  spendsTokens: boolean;
}

export interface Nesting<A extends Action = Action> {
  /** For children that are instances of the step itself, each of which passes the step's gate on its own. */
  instances?: {
    /** What the expressions of an instance can read, beside what the step's can. */
    names(instance: Step): Names;
    /** One entry of `steps.ID.instances`, beside its status, output and error. */
    describe(instance: Step): Record<string, Json>;
    /** For instances that each build on the one before. */
    sequence?: {
      /** Why one whose turn has come is not to run. */
      obstacleTo(run: Run, instance: Step): string | undefined;
    };
  };
  /** It adds children as it goes. */
  grows?: true;
  /** A group for its children, with none in it yet. */
  group(state: RunState, step: Step<A>): Group;
  /** The plan that the action holds or names, if it is known before the step runs. */
  planOf?(action: A, named: CheckedPlan['named']): CompiledPlan | undefined;
  /** Where its children are not known before it runs: a plan of all that they could do. */
  mayHold?(state: RunState, action: A): CompiledPlan;
  /** Who wrote its children, if not whoever wrote the step. */
  authorOf?(step: Step<A>): 'person' | 'planner' | undefined;
  /** Its last child has ended. It ends too, or appends more. */
  ended(run: Run, step: Step<A>): void;
  /** Pins down what its children depend on, before a revision changes it under them. */
  pin?(step: Step<A>, named: CheckedPlan['named']): void;
  /** How a revision that lists the step as `next`, of the same kind, carries its children. */
  carry(merge: Merge, step: Step<A>, inner: Group, next: CompiledStep & { action: A }): Carrying;
  /** What stays inside a round that is left waiting, if that is not just the steps with a question. */
  setAside?(merge: Merge, step: Step<A>): Inside;
}

export interface Carrying {
  /** Whether the children that it has are those that `next` would make. If not, they stay only to keep finished work. */
  fits: boolean;
  /** Whether they can go on as they are, without the step being admitted again. */
  goesOn: boolean;
  /** Lays the revision over them. Absent if they cannot stay at all. */
  merge?: () => Inside;
  /** Why they cannot, to follow the step's id. */
  refusal?: string;
}

/** The kind of a step as its plan lists it, or of one of its instances. */
export type KindOf = (spec: CompiledStep, isInstance: boolean) => Kind;
