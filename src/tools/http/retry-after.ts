/** The wait that a `Retry-After` header asks for, in seconds or as a date. */
export function retryAfterMs(header: string | undefined): number | undefined {
  const text = header?.trim() ?? '';
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * 1000;
  // Every form of HTTP date begins with a weekday and is in GMT, though the oldest does not say so.
  const date = /^[a-z]{3}/i.test(text) ? Date.parse(text.endsWith('GMT') ? text : `${text} GMT`) : NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - Date.now());
}
