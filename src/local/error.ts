/** The local stack could not be started. The message gives the cause and the fix. */
export class StackError extends Error {
  override readonly name = 'StackError';
}
