/**
 * Source that runs inside QuickJS before the program. Given a way to print and the variables as JSON, it sets the
 * globals, and returns the functions that turn a result and an exception into text. It keeps its own references to
 * built-ins, since a variable may have the name of one.
 */
export const guestSource = `(print, variables) => {
  const { Array, Error, JSON, Number, Object, String, globalThis: global } = globalThis;
  const { stringify } = JSON;

  const show = (value) => {
    try {
      return typeof value === 'object' && !(value instanceof Error) ? stringify(value) : String(value);
    } catch {
      return Object.prototype.toString.call(value);
    }
  };
  const log = (...values) => print(values.map(show).join(' '));
  const console = { log, info: log, warn: log, error: log, debug: log };
  for (const [name, value] of Object.entries({ console, ...JSON.parse(variables) })) {
    Object.defineProperty(global, name, { value, writable: true, configurable: true });
  }

  const faultOf = (value) => {
    const type = typeof value;
    if (type === 'number') return Number.isFinite(value) ? null : String(value);
    if (type === 'function' || type === 'symbol' || type === 'bigint') return 'a ' + type;
    if (type !== 'object' || value === null || Array.isArray(value)) return null;
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    return kind === 'Object' ? null : 'of type ' + kind;
  };
  const refuseLoss = (key, value) => {
    const fault = faultOf(value);
    if (fault === null) return value;
    throw new Error((key === '' ? 'it' : 'the value at ' + stringify(key)) + ' is ' + fault);
  };

  return {
    encode: (result) => stringify(result, refuseLoss) ?? 'null',
    reason: (thrown) => (thrown instanceof Error ? String(thrown.message) : show(thrown)),
    describe: (thrown) => (thrown instanceof Error ? String(thrown) : 'Uncaught ' + show(thrown)),
    stack: (thrown) => (thrown instanceof Error ? String(thrown.stack) : ''),
  };
}`;
