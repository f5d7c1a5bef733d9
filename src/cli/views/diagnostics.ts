import { formatDiagnostic } from '../../plan/index.js';
import type { Diagnostic } from '../../protocol.js';
import { safeLines } from '../terminal/text.js';

export function hasErrors(diagnostics: Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === 'error');
}

export function diagnosticLines(diagnostics: Diagnostic[], text?: string): string[] {
  return diagnostics.flatMap((diagnostic) => [...safeLines(formatDiagnostic(diagnostic, text).trimEnd()), '']);
}
