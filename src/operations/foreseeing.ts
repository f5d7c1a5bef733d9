/** The operations that tell what a plan would do. They need a catalog, and change nothing. */
import { z } from 'zod';
import type { Catalog } from '../catalog/index.js';
import { explainPlan } from '../plan/explain/index.js';
import { checkPlan, type Document, readDocument, unknownPlan, unreadDocument } from '../plan/index.js';
import type { DryRun } from '../protocol/dry-run.js';
import type { Explained } from '../protocol/explained.js';
import { isError, type Json, spellingOf, type WrittenNumber } from '../protocol.js';
import { roles } from './actor.js';
import { checkAsAgent } from './agent-bounds.js';
import type { CatalogCaller } from './authoring.js';
import { inputs, plan, spelling } from './fields.js';
import type { Operation, RunCaller } from './operation.js';
import { inputsOf } from './plan-inputs.js';

const draft = z
  .strictObject({
    plan: plan.optional(),
    text: z.string().optional().describe("In place of `plan`: what a plan's file would hold."),
    inputs,
    spelling,
  })
  .refine(({ plan, text }) => (plan === undefined) !== (text === undefined), 'Give either `plan` or `text`.');

function documentOf({ plan, text, spelling }: z.output<typeof draft>, { checkContext: { plans } }: Catalog): Document {
  if (text !== undefined) return readDocument(text, null);
  if (typeof plan === 'string') return plans.read(plan) ?? unreadDocument(null, '', unknownPlan(plan, plans));
  const numbers: WrittenNumber[] = spelling?.plan ?? [];
  // It came as JSON.
  return { value: plan as Json, file: null, text: '', numbers, diagnostics: [], locate: (each) => each };
}

export const explain: Operation<CatalogCaller, typeof draft, Explained> = {
  does: 'explain a plan',
  roles,
  input: draft,
  body(given, { actor, catalog }) {
    const { value, numbers, diagnostics: unread, locate } = documentOf(given, catalog);
    const read = { plan: value ?? null, spelling: spellingOf({ plan: numbers }), inputs: inputsOf(value) };
    if (value === undefined) return { valid: false, diagnostics: unread, ...read, explanation: null };
    const context = { ...catalog.checkContext, inputs: given.inputs, spelling: { ...given.spelling, plan: numbers } };
    const { diagnostics: found, checked, inputs = {} } = checkPlan(value, context);
    const asActor = actor.role === 'agent' ? checkAsAgent(value, (own) => checkPlan(own, context).diagnostics) : found;
    const diagnostics = [...unread, ...locate(asActor)];
    const valid = !diagnostics.some(isError);
    const { concurrency } = catalog.ceilings;
    const explanation = valid && checked ? explainPlan(checked, { inputs, concurrency, ...context.policy }) : null;
    return { valid, diagnostics, ...read, explanation };
  },
};

const dryStart = z.strictObject({ plan, inputs, spelling });

/** Its reads and its models' calls are real, and use the secrets of the process that performs it. */
export const dryRun: Operation<CatalogCaller & Pick<RunCaller, 'signal'>, typeof dryStart, DryRun> = {
  does: 'make a dry run',
  roles: ['operator'],
  input: dryStart,
  async body({ plan, ...given }, { actor, catalog, signal }) {
    return (await import('../testing/dry-run.js')).dryRun(catalog, plan, { ...given, by: actor.name, signal });
  },
};
