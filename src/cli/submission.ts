import { loadConfig } from '../config/index.js';
import type { CheckedPlan } from '../plan/compiled.js';
import { checkPlan, declaredInputs, type Document, withProse } from '../plan/index.js';
import { declarationsIn } from '../plan/inputs/declarations.js';
import { nameHint, quote } from '../plan/wording.js';
import { type Diagnostic, isError, isJsonObject, type JsonObject, type Spelling } from '../protocol.js';
import { ArgumentError, DocumentError } from './failure.js';
import { noPlanner, planForGoal, refuseEmptyGoal, rollingPlanForGoal } from './goal.js';
import { type InputOptions, inputsFor, typedInputs } from './inputs.js';
import type { ProseOption } from './options.js';
import { readDataOrModule, readPlanArgument } from './plan-argument.js';
import { warn } from './terminal/output.js';
import { diagnosticLines } from './views/diagnostics.js';

export interface PlanOptions extends ProseOption, InputOptions {
  order?: string;
  concurrency?: number;
  onFailure?: string;
}

/** A plan and its inputs, as they go to the worker. */
export interface Submission {
  plan: JsonObject | string;
  inputs: JsonObject;
  spelling: Spelling;
  /** The warnings that have been printed. */
  printed?: Diagnostic[];
  /** Places the worker's diagnostics in the plan's file. */
  refusal: (diagnostics: Diagnostic[]) => DocumentError;
}

/** Reads a plan, applies the flags to it, and makes every check that needs no worker. */
export async function readSubmission(file: string, options: PlanOptions): Promise<Submission> {
  refuseSharedInput(file, options);
  const document = await readWithProse(file, options);
  if (!document) return submissionByName(file, options);
  const refusal = (diagnostics: Diagnostic[]): DocumentError =>
    new DocumentError('invalid_plan', document.locate(diagnostics), document);

  const plan = withOverrides(planIn(document), options);
  const given = await inputsFor(declaredInputs(plan), options);
  const [inputs, spelling] = [given.inputs, { ...given.spelling, plan: document.numbers }];

  const { diagnostics } = checkPlan(plan, { inputs, spelling });
  if (diagnostics.some(isError)) throw refusal(diagnostics);
  warn(diagnosticLines([...document.diagnostics, ...document.locate(diagnostics)], document));
  return { plan, inputs, spelling, printed: diagnostics, refusal };
}

export async function goalSubmission(goal: string, options: PlanOptions & { rolling?: boolean }): Promise<Submission> {
  refuseEmptyGoal(goal);
  const config = await loadConfig();
  // A cluster's worker may have a planner that this config does not name.
  if (config.planner === null && config.temporal.address === null) throw noPlanner(config);
  const { inputs, spelling } = await inputsFor(new Map(), options);
  const plan = withOverrides((options.rolling ? rollingPlanForGoal : planForGoal)(goal, Object.keys(inputs)), options);
  return { plan, inputs, spelling, refusal: (diagnostics) => new DocumentError('invalid_plan', diagnostics) };
}

function refuseSharedInput(file: string, options: PlanOptions): void {
  if (file === '-' && options.inputs === '-') {
    throw new ArgumentError('The plan and --inputs cannot both come from standard input. Put one in a file.');
  }
}

/** A plan for a run that exists. */
interface Correction {
  plan: JsonObject | string;
  spelling?: Spelling;
  document?: Document;
  /** Places the run's diagnostics in the plan's file. */
  locate: Document['locate'];
}

/** Only the run can check such a plan, which may read steps that it does not list. Its file's name is not its id. */
export async function readCorrection(file: string, options: ProseOption & InputOptions): Promise<Correction> {
  refuseSharedInput(file, options);
  const document = await readWithProse(file, options, readDataOrModule);
  if (!document) return { plan: file, locate: (diagnostics) => diagnostics };
  const locate: Document['locate'] = (diagnostics) =>
    diagnostics.flatMap((each) => (each.code === 'resume' ? each : document.locate([each])));
  return { plan: planIn(document), spelling: { plan: document.numbers }, document, locate };
}

/** The native form of a plan, after every check that needs no tools. */
export async function readNativePlan(file: string, options: ProseOption): Promise<JsonObject> {
  const planner = (await loadConfig()).planner !== null;
  return (await readCheckedPlan(file, options, (plan, spelling) => checkPlan(plan, { planner, spelling }))).source;
}

/** Reads a plan that no worker will see, applies the flags to it, and checks it here. */
export async function readCheckedPlan(
  file: string,
  options: PlanOptions,
  check: (plan: JsonObject, spelling: Spelling) => ReturnType<typeof checkPlan>,
): Promise<CheckedPlan> {
  refuseSharedInput(file, options);
  const document = await readWithProse(file, options);
  if (!document) throw new ArgumentError(`There is no such file, and no plan here is named ${JSON.stringify(file)}.`);
  const { diagnostics, checked } = check(withOverrides(planIn(document), options), { plan: document.numbers });
  if (!checked) throw new DocumentError('invalid_plan', document.locate(diagnostics), document);
  warn(diagnosticLines([...document.diagnostics, ...document.locate(diagnostics)], document));
  return checked;
}

/** Unlike the inputs of a run, these may lack some that the plan requires. */
export async function readSomeInputs(options: PlanOptions, { source }: CheckedPlan): Promise<JsonObject> {
  const declared = declarationsIn(source.inputs);
  const { inputs } = await inputsFor(declared, options);
  const unknown = Object.keys(inputs).find((name) => !declared.has(name));
  if (unknown !== undefined) {
    const hint = nameHint(unknown, [...declared.keys()]) ?? 'Leave it out, or declare it under "inputs".';
    throw new ArgumentError(`The plan has no input ${quote(unknown)}. ${hint}`);
  }
  const { diagnostics } = Object.keys(inputs).length > 0 ? checkPlan(source, { inputs }) : { diagnostics: [] };
  const invalid = diagnostics.filter(({ code }) => code === 'invalid_input');
  if (invalid.length > 0) throw new DocumentError('invalid_inputs', invalid);
  return inputs;
}

async function readWithProse(
  file: string,
  { prose }: ProseOption,
  readFile?: typeof readDataOrModule,
): Promise<Document | undefined> {
  const document = await readPlanArgument(file, readFile);
  if (document) return withProse(document, prose);
  if (prose) throw new ArgumentError('--prose cannot change a plan that only the worker has. Give its file.');
  return undefined;
}

function planIn(document: Document): JsonObject {
  const { value, diagnostics } = document;
  if (diagnostics.some(isError)) throw new DocumentError('invalid_plan', diagnostics, document);
  if (isJsonObject(value)) return value;
  throw new DocumentError('invalid_plan', document.locate(checkPlan(value, {}).diagnostics), document);
}

async function submissionByName(name: string, options: PlanOptions): Promise<Submission> {
  if (Object.keys(withOverrides({}, options)).length > 0) {
    throw new ArgumentError(
      '--order, --concurrency and --on-failure cannot change a plan that only the worker has. Give its file.',
    );
  }
  return {
    plan: name,
    ...(await typedInputs(options)),
    refusal: (diagnostics) => new DocumentError('invalid_plan', diagnostics),
  };
}

function withOverrides(plan: JsonObject, { order, concurrency, onFailure }: PlanOptions): JsonObject {
  return {
    ...plan,
    ...(order && { order }),
    ...(concurrency && { concurrency }),
    ...(onFailure && { on_failure: onFailure }),
  };
}
