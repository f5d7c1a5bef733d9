import { limits } from '../../limits.js';
import type { Diagnostic, DiagnosticCode } from '../../protocol.js';
import { makeDiagnostic } from '../diagnostic.js';
import type { Path } from '../path.js';
import { nameHint } from '../wording.js';

/** Collects the diagnostics of one check of a plan. */
export class Findings {
  readonly diagnostics: Diagnostic[] = [];
  private readonly seen = new Set<string>();
  private searchedNames = 0;

  add(code: DiagnosticCode, path: Path, message: string, hint?: string | null): void {
    const diagnostic = makeDiagnostic(code, path, message, hint);
    const key = `${diagnostic.path} ${message}`;
    if (!this.seen.has(key)) this.diagnostics.push(diagnostic);
    this.seen.add(key);
  }

  /** Each hint searches all names, so hints end before a plan full of wrong names takes quadratic time. */
  hint(name: string, known: ReadonlyMap<string, unknown> | ReadonlySet<string>): string | undefined {
    if (this.searchedNames > limits.namesSearchedForHints) return undefined;
    this.searchedNames += known.size;
    return nameHint(name, [...known.keys()]);
  }
}
