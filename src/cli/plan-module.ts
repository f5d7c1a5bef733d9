/** Reads a plan that is code. It lies here, out of reach of the server and MCP, which must take only data. */
import { statSync } from 'node:fs';
import path from 'node:path';
import { importModule } from '../catalog/import-module.js';
import { field, textOf, thrownMessage } from '../catalog/thrown-message.js';
import { withoutFix } from '../plan/diagnostic.js';
import { type Document, makeDiagnostic, readDocumentFile, unreadDocument } from '../plan/index.js';
import { describeValue, isPlainObject, plainData } from '../plan/read/plain-data.js';
import type { Diagnostic } from '../protocol.js';
import { divertOutput } from './terminal/output.js';

/** Runs the module. Its diagnostics have a path and no line, and no `fix`, since code is never rewritten. */
export async function readPlanModule(file: string): Promise<Document> {
  if (!isFile(file)) {
    const unread = await readDocumentFile(file);
    if (unread.value === undefined) return unread;
  }
  const locate: Document['locate'] = (diagnostics) =>
    diagnostics.map((one) => (one.file === null ? { ...withoutFix(one), file } : one));
  try {
    const { value, diagnostics } = await divertOutput(async () => planOf(await importModule(path.resolve(file))));
    return { value, file, text: '', numbers: [], diagnostics: locate(diagnostics), locate };
  } catch (error) {
    return unreadDocument(file, '', loadFault(error, file));
  }
}

function isFile(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    // Reading it says what is wrong with the path.
    return false;
  }
}

function planOf(module: unknown): Pick<Document, 'value' | 'diagnostics'> {
  // CommonJS that was compiled from a module holds its default export one level further in.
  const plan = defaultOf(defaultOf(module));
  if (isPlainObject(plan)) return plainData(plan);
  const message =
    plan === undefined
      ? 'This module has no default export.'
      : `This module's default export is ${describeValue(plan)}, not a plan.`;
  const hint =
    typeof plan === 'function' || plan instanceof Promise
      ? 'Export the plan that it gives, as in `export default await build()`.'
      : 'Write `export default { steps: […] }`, or wrap that in `definePlan`.';
  return { value: undefined, diagnostics: [makeDiagnostic('schema', [], message, hint)] };
}

/** jiti answers for a missing default export with the module itself, so only an own one counts. */
function defaultOf(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Object.hasOwn(value, 'default')) return field(value, 'default');
  const isModule = field(value, '__esModule') === true || Reflect.get(value, Symbol.toStringTag) === 'Module';
  return isModule || Object.keys(value).length === 0 ? undefined : value;
}

function loadFault(error: unknown, file: string): Diagnostic {
  const cause = thrownMessage(error)
    .replace(/\nRequire stack:.*/s, '')
    .replace(/\s*\n\s*/g, ' ');
  const hint = 'Fix the module. It runs each time a command reads the plan.';
  return { ...makeDiagnostic('syntax', [], `This module cannot be loaded: ${cause}`, hint), line: lineOf(error, file) };
}

/** Columns shift when TypeScript is compiled, and lines do not. */
function lineOf(error: unknown, file: string): number | null {
  const [, after = ''] = (textOf(field(error, 'stack')) ?? '').split(`${path.resolve(file)}:`);
  return Number.parseInt(after) || null;
}
