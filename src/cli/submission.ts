import { checkPlan, type Document, readDocumentFile } from '../plan/index.js';
import { isJsonObject, type Diagnostic, type JsonObject } from '../protocol.js';
import { ArgumentError, DocumentError } from './failure.js';
import { parseInputs } from './inputs.js';
import { readPlanArgument } from './plan-argument.js';
import { warn } from './terminal/output.js';
import { diagnosticLines, hasErrors } from './views/diagnostics.js';

export interface PlanOptions {
  input?: string[];
  inputs?: string;
  order?: string;
  concurrency?: number;
  onFailure?: string;
}

/** A plan and its inputs, as they go to the worker. */
interface Submission {
  plan: JsonObject | string;
  inputs: JsonObject;
  /** Places the worker's diagnostics in the plan's file. */
  refusal: (diagnostics: Diagnostic[]) => DocumentError;
}

/** Reads a plan, applies the flags to it, and makes every check that needs no worker. */
export async function readSubmission(file: string, options: PlanOptions): Promise<Submission> {
  if (file === '-' && options.inputs === '-') {
    throw new ArgumentError('The plan and --inputs cannot both come from standard input. Put one in a file.');
  }
  const document = await readPlanArgument(file);
  if (!document) return submissionByName(file, options);
  const refusal = (diagnostics: Diagnostic[]): DocumentError =>
    new DocumentError('invalid_plan', document.locate(diagnostics), document);

  const plan = withOverrides(planIn(document), options);
  const defaults = isJsonObject(plan.inputs) ? plan.inputs : {};
  const inputs = await readInputs(options, defaults);

  const { diagnostics } = checkPlan(plan, { inputs });
  if (hasErrors(diagnostics)) throw refusal(diagnostics);
  warn(diagnosticLines([...document.diagnostics, ...document.locate(diagnostics)], document));
  return { plan, inputs, refusal };
}

/** A plan for a run that exists. */
interface Correction {
  plan: JsonObject | string;
  document?: Document;
  /** Places the run's diagnostics in the plan's file. */
  locate: Document['locate'];
}

/** Only the run can check such a plan, which may read steps that it does not list. Its file's name is not its id. */
export async function readCorrection(file: string): Promise<Correction> {
  const document = await readPlanArgument(file, readDocumentFile);
  if (!document) return { plan: file, locate: (diagnostics) => diagnostics };
  const locate: Document['locate'] = (diagnostics) =>
    diagnostics.flatMap((each) => (each.code === 'resume' ? each : document.locate([each])));
  return { plan: planIn(document), document, locate };
}

function planIn(document: Document): JsonObject {
  const { value, diagnostics } = document;
  if (hasErrors(diagnostics)) throw new DocumentError('invalid_plan', diagnostics, document);
  if (isJsonObject(value)) return value;
  throw new DocumentError('invalid_plan', document.locate(checkPlan(value, {}).diagnostics), document);
}

async function submissionByName(name: string, options: PlanOptions): Promise<Submission> {
  if (Object.keys(withOverrides({}, options)).length > 0) {
    throw new ArgumentError(
      '--order, --concurrency and --on-failure cannot change a plan that only the worker has. Give its file.',
    );
  }
  const inputs = await readInputs(options, {});
  return { plan: name, inputs, refusal: (diagnostics) => new DocumentError('invalid_plan', diagnostics) };
}

async function readInputs(options: PlanOptions, defaults: JsonObject): Promise<JsonObject> {
  return { ...(await readInputsFile(options.inputs)), ...parseInputs(options.input ?? [], defaults) };
}

function withOverrides(plan: JsonObject, { order, concurrency, onFailure }: PlanOptions): JsonObject {
  return {
    ...plan,
    ...(order && { order }),
    ...(concurrency && { concurrency }),
    ...(onFailure && { on_failure: onFailure }),
  };
}

async function readInputsFile(file: string | undefined): Promise<JsonObject> {
  if (file === undefined) return {};
  const document = await readDocumentFile(file);
  const { value, diagnostics } = document;
  if (hasErrors(diagnostics)) throw new DocumentError('invalid_inputs', diagnostics, document);
  if (isJsonObject(value)) return value;
  throw new ArgumentError(`--inputs ${file} must hold names and their values, such as {"version": "1.2.0"}.`);
}
