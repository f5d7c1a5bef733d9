import { formatDiagnostic } from '../plan/index.js';
import type { Diagnostic } from '../protocol.js';

/** The config, or a tool that it names, is wrong. The message holds every diagnostic, ready to print. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';
  readonly diagnostics: Diagnostic[];

  /** With the file's `text`, the message quotes the lines at fault. */
  constructor(diagnostics: Diagnostic[], text?: string) {
    super(diagnostics.map((diagnostic) => formatDiagnostic(diagnostic, text)).join('\n'));
    this.diagnostics = diagnostics;
  }
}
