import { surelyMeant } from '../../expression/index.js';
import { limits } from '../../limits.js';
import type { Diagnostic, DiagnosticCode } from '../../protocol.js';
import { makeDiagnostic, type Repair } from '../diagnostic.js';
import type { Path } from '../path.js';
import { nameHint } from '../wording.js';

/** Collects the diagnostics of one check of a plan. */
export class Findings {
  readonly diagnostics: Diagnostic[] = [];
  private readonly seen = new Set<string>();
  private readonly warned = new Map<DiagnosticCode, Set<string>>();
  private searchedNames = 0;

  copy(): Findings {
    const { diagnostics, seen, warned, searchedNames } = this;
    return Object.assign(new Findings(), structuredClone({ diagnostics, seen, warned, searchedNames }));
  }

  add(code: DiagnosticCode, path: Path, message: string, hint?: string | null, repair?: Repair): void {
    if (this.diagnostics.length >= limits.findingsInFile) return;
    const diagnostic = makeDiagnostic(code, path, message, hint, repair);
    const key = `${diagnostic.path} ${message}`;
    if (!this.seen.has(key)) this.diagnostics.push(diagnostic);
    this.seen.add(key);
  }

  /** Says each thing once, and only a few things of one kind. */
  warn(code: DiagnosticCode, path: Path, message: string, hint: string, repair?: Repair): void {
    const messages = this.warned.get(code) ?? new Set();
    if (messages.has(message) || messages.size >= limits.warningsOfKind) return;
    this.warned.set(code, messages.add(message));
    this.add(code, path, message, hint, repair);
  }

  /** Each hint searches all names, so hints end before a plan full of wrong names takes quadratic time. */
  hint(name: string, known: ReadonlyMap<string, unknown> | ReadonlySet<string>): string | undefined {
    if (this.searchedNames > limits.namesSearchedForHints) return undefined;
    this.searchedNames += known.size;
    return nameHint(name, [...known.keys()]);
  }

  /** The one name that a fix may put in its place. Ask for the hint first, which pays for both searches. */
  meant(name: string, known: ReadonlyMap<string, unknown> | ReadonlySet<string>): string | undefined {
    return this.searchedNames > limits.namesSearchedForHints ? undefined : surelyMeant(name, known.keys());
  }

  /** For a field that holds nothing but the name. */
  repair(name: string, known: ReadonlyMap<string, unknown> | ReadonlySet<string>): Repair | undefined {
    const meant = this.meant(name, known);
    return meant === undefined ? undefined : { value: meant };
  }
}
