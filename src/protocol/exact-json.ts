/** JSON from outside. An integer past 2^53, such as a 19-digit id, becomes text that holds its digits. */
import type { Json } from './json.js';

/** Whether a number cannot be trusted to hold what these digits say. */
export function isLongInteger(written: string): boolean {
  return /^-?[1-9]\d{15,}$/.test(written) && !Number.isSafeInteger(Number(written));
}

/** For JSON in which a large number may be one that JavaScript has printed, and so must stay a number. */
export function losesDigits(written: string): boolean {
  return isLongInteger(written) && String(Number(written)) !== written;
}

/** For JSON that another parser will read. It takes linear time, and leaves all else as it is, faults too. */
export function quoteLongIntegers(json: string, isLong: (written: string) => boolean = isLongInteger): string {
  // Digits in a digest or a fraction are common, and begin no number.
  if (!/(?<![\w."])\d{16}/.test(json)) return json;
  let inString = false;
  return json.replace(/\\[^]|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    return !inString && isLong(token) ? `"${token}"` : token;
  });
}

/** Throws as `JSON.parse` does. */
export function parseExactJson(json: string): Json {
  // JSON.parse gives nothing but JSON values.
  return JSON.parse(quoteLongIntegers(json)) as Json;
}
