/** The kinds of step. The schema of a step and the types `Action` and `StepKind` all follow from this list. */
import type { StepOutline } from '../outline.js';
import type { Path } from '../path.js';
import { agent } from './agent.js';
import { code } from './code.js';
import type { Kind } from './kind.js';
import { llm } from './llm.js';
import { plan } from './plan.js';
import { receive } from './receive.js';
import { task } from './task.js';
import { tool } from './tool.js';
import { wait } from './wait.js';

/** Messages and the JSON Schema name them in this order. */
const listed = { tool, llm, code, plan, task, wait, receive, agent };

export type StepKind = keyof typeof listed;
type Compile<Name extends StepKind> = (typeof listed)[Name]['compile'];
export type Action = ReturnType<Compile<StepKind>>;
export type ActionFields = { [Name in StepKind]?: Parameters<Compile<Name>>[0] };

type AnyKind = Kind<unknown, Action>;

/** Give a kind only the value of its own field, or an action of its own. The type holds each to compile to its name. */
export const kinds: { readonly [Name in StepKind]: Kind<unknown, Action & { kind: Name }> } = listed;

// `Object.keys` forgets the type of the keys.
export const kindNames = Object.keys(kinds) as readonly StepKind[];

export function kindOf(action: Action): AnyKind {
  return kinds[action.kind];
}

/** A step that passed the schema has exactly one. The checks also meet steps with none, or with several. */
export function kindsIn({ fields }: StepOutline): { name: StepKind; kind: AnyKind; value: unknown }[] {
  return kindNames
    .filter((name) => fields[name] !== undefined)
    .map((name) => ({ name, kind: kinds[name], value: fields[name] }));
}

/** The named plans that a step may run, each with the place that names it. */
export function plansNamedBy(step: StepOutline): { name: string; path: Path }[] {
  return kindsIn(step).flatMap(({ name: field, kind, value }) =>
    (kind.plans?.(value) ?? []).map(({ name, path }) => ({ name, path: [...step.path, field, ...path] })),
  );
}
