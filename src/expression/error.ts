import { shorten } from '../protocol/safe-text.js';

export class ExpressionError extends Error {
  override readonly name = 'ExpressionError';

  constructor(
    readonly type: 'expression' | 'missing_data' | 'limit' | 'dry_run',
    message: string,
    readonly hint: string | null = null,
  ) {
    super(message);
  }
}

export function invalid(message: string, hint: string | null = null): ExpressionError {
  return new ExpressionError('expression', message, hint);
}

export function quote(text: string): string {
  return JSON.stringify(shorten(text));
}
