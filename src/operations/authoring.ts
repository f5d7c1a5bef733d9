/** The operations for writing a plan. They need a catalog, and no Temporal. */
import { z } from 'zod';
import type { Catalog } from '../catalog/index.js';
import { type ForeseenGate, gatesOfTool } from '../plan/explain/gates.js';
import { type CheckContext, checkPlan, type Document, unknownPlan } from '../plan/index.js';
import { type Diagnostic, type Effect, isError, isJsonObject, type JsonObject } from '../protocol.js';
import { toolSearch } from '../tool-search.js';
import { type Actor, roles } from './actor.js';
import { checkAsAgent } from './agent-bounds.js';
import { inputs, spelling } from './fields.js';
import type { Operation } from './operation.js';
import { inputsOf } from './plan-inputs.js';

export interface CatalogCaller {
  actor: Actor;
  catalog: Catalog;
}

export interface ToolEntry {
  name: string;
  description: string;
  effect: Effect;
  denied: boolean;
  gates: ForeseenGate[];
  /** Its output is no outside text to the guard. */
  trusted: boolean;
  /** The arguments that say what a call acts on, if anyone has named them. */
  targets: string[] | null;
  literal: readonly string[];
  input: JsonObject;
  output: JsonObject | null;
}

function catalogOperation<Input extends z.ZodObject, Output>(
  entry: Operation<CatalogCaller, Input, Output>,
): Operation<CatalogCaller, Input, Output> {
  return entry;
}

/** Checks a plan as a start by the same actor would. */
export const validate = catalogOperation({
  does: 'check a plan',
  roles,
  input: z.strictObject({
    plan: z.unknown().describe('A plan in any format, or the name of a stored one.'),
    inputs,
    spelling,
  }),
  body({ plan, inputs, spelling }, { actor, catalog }) {
    const check = (value: unknown): Diagnostic[] =>
      checkPlan(value, { ...catalog.checkContext, inputs, spelling }).diagnostics;
    if (actor.role === 'agent') return verdict(checkAsAgent(plan, check));
    if (typeof plan !== 'string') return verdict(check(plan));
    const { plans } = catalog.checkContext;
    const document = plans.read(plan);
    return verdict(document ? checkStored(catalog, document, { inputs, spelling }) : [unknownPlan(plan, plans)]);
  },
});

function verdict(diagnostics: Diagnostic[]): { valid: boolean; diagnostics: Diagnostic[] } {
  return { valid: !diagnostics.some(isError), diagnostics };
}

function checkStored(
  { checkContext }: Catalog,
  { value, numbers, diagnostics, locate }: Document,
  given: Pick<CheckContext, 'inputs' | 'spelling'>,
): Diagnostic[] {
  if (value === undefined) return diagnostics;
  const context = { ...checkContext, ...given, spelling: { ...given.spelling, plan: numbers } };
  return [...diagnostics, ...locate(checkPlan(value, context).diagnostics)];
}

/** An agent is not told of the tools that the policy denies. */
export const tools = catalogOperation({
  does: 'list tools',
  roles,
  input: z.strictObject({
    search: z
      .string()
      .optional()
      .describe('A name, or words to look for in names and descriptions. The best match comes first.'),
  }),
  async body({ search }, { actor, catalog }): Promise<ToolEntry[]> {
    const visible = [...catalog.tools.values()].filter(({ name }) => actor.role !== 'agent' || !catalog.denies(name));
    const found = search?.trim() ? (await toolSearch(visible)).find(search) : visible;
    return found.map(({ name, description, effect, literal, inputSchema, outputSchema }) => {
      const { gate, trusted = false, targets = null } = catalog.facts(name);
      return {
        name,
        description,
        effect,
        denied: catalog.denies(name),
        gates: gatesOfTool(gate),
        trusted,
        targets,
        literal,
        input: inputSchema,
        output: outputSchema ?? null,
      };
    });
  },
});

/** What a step can name besides a tool. */
export const names = catalogOperation({
  does: 'list models and stored plans',
  roles,
  input: z.strictObject({}),
  body: (_, { catalog }) => ({
    models: catalog.config.models.map(({ name }) => name),
    plans: catalog.checkContext.plans.names(),
  }),
});

export const plans = catalogOperation({
  does: 'list stored plans',
  roles,
  input: z.strictObject({}),
  body: (_, { catalog: { checkContext } }) =>
    checkContext.plans.names().map((name) => {
      const value = checkContext.plans.read(name)?.value;
      const plan = isJsonObject(value) ? value : {};
      const id = typeof plan.id === 'string' || typeof plan.id === 'number' ? String(plan.id) : name;
      return { name, id, goal: typeof plan.goal === 'string' ? plan.goal : null, inputs: inputsOf(plan) };
    }),
});

/** Null if no plan has the name. */
export const storedPlan = catalogOperation({
  does: 'read a stored plan',
  roles,
  input: z.strictObject({ name: z.string().describe('A name in the `plans` folder.') }),
  body({ name }, { catalog }) {
    const document = catalog.checkContext.plans.read(name);
    if (!document) return null;
    return { name, plan: document.value ?? null, text: document.text, ...verdict(checkStored(catalog, document, {})) };
  },
});
