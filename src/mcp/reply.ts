import type { CallToolResult } from '@modelcontextprotocol/server';
import { type Diagnostic, isError } from '../protocol.js';
import { type Cutter, type Fields, fitted } from './abridge.js';

/** The call was understood, and changed nothing. */
export class RefusedError extends Error {
  override readonly name = 'RefusedError';

  constructor(
    readonly code: string,
    message: string,
    readonly diagnostics: Diagnostic[] = [],
  ) {
    super(message);
  }
}

/** Some clients show the model only the text. */
export function reply(content: Fields): CallToolResult {
  return { structuredContent: content, content: [{ type: 'text', text: JSON.stringify(content) }] };
}

export function diagnosticsView(diagnostics: Diagnostic[], cutter: Cutter): Fields[] {
  const rest = 'Mend what is shown, and send the plan again.';
  return cutter
    .list(diagnostics, 'diagnostics', rest, (each) => (isError(each) ? 0 : 1))
    .map((each, index) => cutter.fields(each, `diagnostics[${index}].`, rest));
}

const codes = new Map([
  ['ConfigError', 'invalid_config'],
  ['StackError', 'local_stack'],
]);

/** `known` is what the agent needs in order to go on, such as the id of a run that did start. */
export function failure(thrown: unknown, known: Fields = {}): CallToolResult {
  const error: Error & { code?: unknown; diagnostics?: Diagnostic[] } =
    thrown instanceof Error ? thrown : new Error(String(thrown));
  const code = typeof error.code === 'string' ? error.code : (codes.get(error.name) ?? 'unexpected');
  const content = fitted((cutter) => ({
    ...known,
    error: cutter.fields({ code, message: error.message }, 'error.', 'Mend what is shown, and call again.'),
    diagnostics: diagnosticsView(error.diagnostics ?? [], cutter),
  }));
  return { ...reply(content), isError: true };
}

/** Turns whatever is thrown into a reply that the agent can act on. */
export async function replying<Result>(work: () => Promise<Result>): Promise<Result | CallToolResult> {
  try {
    return await work();
  } catch (error) {
    return failure(error);
  }
}
