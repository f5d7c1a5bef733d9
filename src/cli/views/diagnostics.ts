import { type Document, formatDiagnostic, readDocumentFileSync } from '../../plan/index.js';
import type { Diagnostic } from '../../protocol.js';
import { safeLines } from '../terminal/text.js';

/** A diagnostic of a named plan lies in another file than `main`, and shows its line if that file is at hand. */
export function diagnosticLines(diagnostics: Diagnostic[], main?: Pick<Document, 'file' | 'text'>): string[] {
  const texts = new Map([[main?.file ?? null, main?.text]]);
  return diagnostics.flatMap((diagnostic) => {
    const { file } = diagnostic;
    if (file !== null && !texts.has(file)) texts.set(file, readDocumentFileSync(file).text);
    return [...safeLines(formatDiagnostic(diagnostic, texts.get(file)).trimEnd()), ''];
  });
}
