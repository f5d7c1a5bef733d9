import type { Document } from '../plan/index.js';
import type { Diagnostic } from '../protocol.js';
import { exitCodes, type ExitCode } from './exit.js';
import { isJsonMode, printJson, warn } from './terminal/output.js';
import { safeLines } from './terminal/text.js';

/** The command was typed wrongly. */
export class ArgumentError extends Error {
  override name = 'ArgumentError';
}

const refusals = {
  invalid_plan: 'The plan was refused, and no step ran.',
  invalid_inputs: 'The inputs were refused, and no step ran.',
  invalid_tests: 'No test was run.',
  resume_refused: 'The resume was refused, and the run is as it was.',
};

/** A file that the command was given is wrong. Its text lets each diagnostic show its line. */
export class DocumentError extends Error {
  override name = 'DocumentError';

  constructor(
    readonly code: keyof typeof refusals,
    readonly diagnostics: Diagnostic[],
    readonly document?: Pick<Document, 'file' | 'text'>,
  ) {
    super(refusals[code]);
  }
}

/** The run would not be resumed, with its own plan or the one that the command was given. */
export class ResumeError extends DocumentError {
  override name = 'ResumeError';
}

/** Errors are known by name, since importing their classes would load Temporal for every command. */
const expected = new Map<string, { code: string; exit: ExitCode }>([
  ['ArgumentError', { code: 'usage', exit: exitCodes.usage }],
  ['UsageError', { code: 'usage', exit: exitCodes.usage }],
  ['DocumentError', { code: 'invalid_plan', exit: exitCodes.usage }],
  ['ResumeError', { code: 'resume_refused', exit: exitCodes.refused }],
  ['ForbiddenError', { code: 'forbidden', exit: exitCodes.refused }],
  ['PlanError', { code: 'invalid_plan', exit: exitCodes.usage }],
  ['ConfigError', { code: 'invalid_config', exit: exitCodes.usage }],
  ['UnreachableError', { code: 'unreachable', exit: exitCodes.unreachable }],
  ['StorageError', { code: 'storage', exit: exitCodes.unreachable }],
  ['StackError', { code: 'local_stack', exit: exitCodes.unreachable }],
]);

type Failure = Error & { code?: unknown; diagnostics?: Diagnostic[] };

/** Says what went wrong, with no stack trace, and gives the exit code. */
export async function reportFailure(thrown: unknown): Promise<ExitCode> {
  const error: Failure = thrown instanceof Error ? thrown : new Error(String(thrown));
  const kind = expected.get(error.name);
  const code = kind && typeof error.code === 'string' ? error.code : (kind?.code ?? 'unexpected');
  const diagnostics = (kind && error.diagnostics) ?? [];
  if (isJsonMode()) {
    printJson({ error: { code, message: error.message }, diagnostics });
  } else if (error instanceof DocumentError) {
    const { diagnosticLines } = await import('./views/diagnostics.js');
    warn([...diagnosticLines(diagnostics, error.document), error.message]);
  } else {
    warn(safeLines(diagnostics.length > 0 ? error.message : `dplan: ${error.message}`));
  }
  return kind?.exit ?? exitCodes.unexpected;
}
