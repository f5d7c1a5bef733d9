import { limits } from '../limits.js';
import { safe } from '../protocol/safe-text.js';
import { type Diagnostic, type DiagnosticCode, errorAt, type Json } from '../protocol.js';
import { diagnosticCodes } from './diagnostic-codes.js';
import { formatPath, type Path } from './path.js';

/** A fix, for the place of its diagnostic. */
export type Repair = { value: Json } | { rename: string };

export function makeDiagnostic(
  code: DiagnosticCode,
  path: Path | string,
  message: string,
  hint?: string | null,
  repair?: Repair,
): Diagnostic {
  const error = errorAt(code, typeof path === 'string' ? path : formatPath(path), message, hint);
  if (repair) error.fix = { path: error.path, ...repair };
  return { ...error, severity: diagnosticCodes[code].severity };
}

/** For the same value under another path. */
export function movedTo(diagnostic: Diagnostic, path: string): Diagnostic {
  return { ...diagnostic, path, ...(diagnostic.fix && { fix: { ...diagnostic.fix, path } }) };
}

export function withoutFix({ fix, ...diagnostic }: Diagnostic): Diagnostic {
  return diagnostic;
}

/** A plan was refused. */
export class PlanError extends Error {
  override readonly name = 'PlanError';

  constructor(readonly diagnostics: Diagnostic[]) {
    super(diagnostics.map((diagnostic) => formatDiagnostic(diagnostic)).join('\n'));
  }
}

/** With the file's text, shows the line at fault. */
export function formatDiagnostic(diagnostic: Diagnostic, text?: string): string {
  const { file, line, column, path, code, severity, message, hint } = diagnostic;
  const excerpt = text && line !== null && column !== null ? excerptOf(text, line, column) : [];
  const position = [file, line, column].filter((part) => part !== null).join(':');
  const heading = [position, excerpt.length === 0 && path, severity === 'warning' && severity, code];
  const lines = [`${heading.filter(Boolean).join(' ')}  ${message}`, ...excerpt, ...(hint ? [`  ${hint}`] : [])];
  return lines.map(safe).join('\n');
}

/** Callers format many diagnostics of one text in a row, and splitting it for each would be quadratic. */
let lastSplit = { text: '', lines: [''] };

const token = /^(?:"(?:[^"\\]|\\.)*"|'[^']*'|\$\{\{.*?\}\}|[^\s,:[\]{}]+)/;

function excerptOf(text: string, line: number, column: number): string[] {
  if (lastSplit.text !== text) lastSplit = { text, lines: text.split('\n') };
  const source = lastSplit.lines[line - 1];
  if (source === undefined) return [];
  const show = (part: string): string => safe(part.replaceAll('\t', ' '));
  const at = column - 1;
  const start = Math.max(0, at - limits.quotedCharacters);
  const end = at + limits.quotedCharacters;
  const before = (start > 0 ? '…' : '') + show(source.slice(start, at));
  const after = show(source.slice(at, end)) + (end < source.length ? '…' : '');
  const marker = '^'.repeat(token.exec(after)?.[0].length ?? 1);
  const number = String(line);
  return [`  ${number} | ${before}${after}`, `  ${' '.repeat(number.length)} | ${' '.repeat(before.length)}${marker}`];
}
