import { checkPlan, readDocumentFile, readPlanFile } from '../plan/index.js';
import { isJsonObject, type Diagnostic, type JsonObject } from '../protocol.js';
import { ArgumentError, DocumentError } from './failure.js';
import { parseInputs } from './inputs.js';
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
  plan: JsonObject;
  inputs: JsonObject;
  /** Places the worker's diagnostics in the plan's file. */
  refusal: (diagnostics: Diagnostic[]) => DocumentError;
}

/** Reads a plan, applies the flags to it, and makes every check that needs no worker. */
export async function readSubmission(file: string, options: PlanOptions): Promise<Submission> {
  if (file === '-' && options.inputs === '-') {
    throw new ArgumentError('The plan and --inputs cannot both come from standard input. Put one in a file.');
  }
  const document = await readPlanFile(file);
  if (hasErrors(document.diagnostics)) throw new DocumentError('invalid_plan', document.diagnostics, document.text);
  const refusal = (diagnostics: Diagnostic[]): DocumentError =>
    new DocumentError('invalid_plan', document.locate(diagnostics), document.text);
  if (!isJsonObject(document.value)) throw refusal(checkPlan(document.value, {}).diagnostics);

  const plan = withOverrides(document.value, options);
  const defaults = isJsonObject(plan.inputs) ? plan.inputs : {};
  const inputs = { ...(await readInputsFile(options.inputs)), ...parseInputs(options.input ?? [], defaults) };

  const { diagnostics } = checkPlan(plan, { inputs });
  if (hasErrors(diagnostics)) throw refusal(diagnostics);
  warn(diagnosticLines([...document.diagnostics, ...document.locate(diagnostics)], document.text));
  return { plan, inputs, refusal };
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
  const { value, diagnostics, text } = await readDocumentFile(file);
  if (hasErrors(diagnostics)) throw new DocumentError('invalid_inputs', diagnostics, text);
  if (isJsonObject(value)) return value;
  throw new ArgumentError(`--inputs ${file} must hold names and their values, such as {"version": "1.2.0"}.`);
}
