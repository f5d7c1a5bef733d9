/** The trusted part of a model's own prompt, which alone can vouch for a target. */
import { expand, rewriteTemplate } from '../../expression/index.js';
import { inTemplates } from '../../expression/references.js';
import { isJsonObject, type Json } from '../../protocol.js';
import { outputOf, stepNames, tryField } from '../run/names.js';
import type { Run, Step } from '../run/run.js';
import { hasCompleted } from '../steps/record.js';
import { inputOf, readIn, taintOf, thePlanner, writtenBy } from './flow.js';
import { standsAmong, textsIn } from './words.js';

/** It stands where untrusted text did. No word ends at it, so a word that touched that text is none. */
const blot = '\0';

/** A key is no template. */
function templatesOf(value: Json | undefined): string[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(templatesOf) : textsIn(value);
}

/** The words of a step's templates, and what they read that is trusted. */
function trustedIn(run: Run, step: Step, templates: Json | undefined): string[] {
  // An expression can spell out any text, so those that an exposed model wrote count no more than its words do.
  if (writtenBy(run, step)) return [];
  const names = stepNames(run, step);
  const expression = (written: string): string => (readIn(run, step, inTemplates(written)) ? blot : written);
  return templatesOf(templates).flatMap((template) => {
    const expanded = tryField('prompt', () => expand(rewriteTemplate(template, { expression }), names));
    return expanded.error ? [] : textsIn(expanded.value);
  });
}

/** Of a list of messages, only what they say. */
function contentOf(messages: Json | undefined): Json {
  if (!Array.isArray(messages)) return messages ?? null;
  return messages.map((message) => (isJsonObject(message) ? (message.content ?? null) : message));
}

function promptOf(run: Run, model: Step): string[] {
  const { action, args } = model.spec;
  if ('goal' in action) {
    const { description, constraints, success_criteria: criteria } = action.goal;
    const words = [description, constraints, criteria.map((each) => each.description), Object.values(args ?? {})];
    return trustedIn(run, model, words);
  }
  if (action.kind !== 'llm' && action.kind !== 'agent') return [];
  return trustedIn(run, model, [action.system ?? null, action.prompt ?? null, contentOf(action.messages)]);
}

function promptOfPlanner(run: Run): string[] {
  const { root } = run;
  const { description = '', constraints = [], success_criteria: criteria = [] } = root.scope.plan.goal ?? {};
  const inputs = Object.entries(root.scope.inputs).filter(([name]) => !inputOf(run, root, name));
  const results = root.steps.filter((step) => hasCompleted(step.record) && !taintOf(run, step)).map(outputOf);
  const planned = root.steps
    .filter((step) => !writtenBy(run, step))
    .flatMap(({ spec }) => Object.values(spec.args ?? {}));
  const blotted = templatesOf(planned).map((template) => rewriteTemplate(template, { expression: () => blot }));
  return textsIn([
    description,
    constraints,
    criteria.map((each) => each.description),
    inputs.map(([, value]) => value),
    results,
    blotted,
  ]);
}

/** What it was really asked: a person may have taken words out of its prompt, and a revision may have added some. */
function askedOf(model: Step): string[] {
  const { args = {}, goal } = (model.inner?.steps[0]?.spec.role ? model.inner.steps[0] : model).record.attempt;
  return textsIn([args, goal ? [goal.description, goal.constraints, goal.success_criteria] : null]);
}

/** Gives a test of whether the prompt of a model, named as a taint names it, has a value. */
export function voucherOf(run: Run, name: string): (value: Json | undefined) => boolean {
  const model = run.steps.get(name);
  const prompts = name === thePlanner ? [promptOfPlanner(run)] : model ? [promptOf(run, model), askedOf(model)] : [[]];
  return (value) => prompts.every((texts) => standsAmong(texts, value));
}
