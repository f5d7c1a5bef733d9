import { checkPlan, readDocumentFile } from '../plan/index.js';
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
  if (hasErrors(document.diagnostics)) throw new DocumentError('invalid_plan', document.diagnostics, document);
  const refusal = (diagnostics: Diagnostic[]): DocumentError =>
    new DocumentError('invalid_plan', document.locate(diagnostics), document);
  if (!isJsonObject(document.value)) throw refusal(checkPlan(document.value, {}).diagnostics);

  const plan = withOverrides(document.value, options);
  const defaults = isJsonObject(plan.inputs) ? plan.inputs : {};
  const inputs = await readInputs(options, defaults);

  const { diagnostics } = checkPlan(plan, { inputs });
  if (hasErrors(diagnostics)) throw refusal(diagnostics);
  warn(diagnosticLines([...document.diagnostics, ...document.locate(diagnostics)], document));
  return { plan, inputs, refusal };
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
