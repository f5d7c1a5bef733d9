import { stringify } from 'yaml';
import { limits } from '../../limits.js';
import type { Json, StepError } from '../../protocol.js';
import { indented, safeLines } from '../terminal/text.js';

/**
 * A value under its label, indented so that no line of it passes for one of ours.
 * Given the command that shows it whole, a long value is cut and names that command.
 */
export function field(label: string, value: Json | undefined, whole?: string): string[] {
  if (value === null || value === undefined) return [];
  const text = render(value);
  const shown = whole ? text.slice(0, limits.shownCharacters).split('\n', limits.shownLines).join('\n') : text;
  const lines = safeLines(shown);
  if (shown !== text) lines.push(`… cut here. The whole: ${whole}`);
  return lines.length === 1 && typeof value !== 'object'
    ? [`${label}: ${lines[0]}`]
    : [`${label}:`, ...indented(lines)];
}

export function errorText(error: StepError): string {
  return `${error.type}: ${error.message}`;
}

/** YAML keeps text of many lines readable, but is slow to write in bulk. */
function render(value: Json): string {
  if (typeof value === 'string') return value.replace(/\n$/, '');
  const json = JSON.stringify(value, null, 2);
  return json.length > limits.shownAsYamlCharacters ? json : stringify(value, { lineWidth: 0 }).replace(/\n$/, '');
}
