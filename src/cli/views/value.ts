import { stringify } from 'yaml';
import { limits } from '../../limits.js';
import type { Json, JsonObject, Judgment, StepError, StepReport } from '../../protocol.js';
import { paint } from '../terminal/color.js';
import { counted, indented, safeLines } from '../terminal/text.js';

/**
 * A value under its label, indented so that no line of it passes for one of ours.
 * Given the command that shows it whole, a long value is cut and names that command. So does one that came cut.
 */
export function field(label: string, value: Json | undefined, whole?: string, cameCut = false): string[] {
  if (value === null || value === undefined) return [];
  const lines = cut(render(value), limits.shownLines, limits.shownCharacters, whole, cameCut);
  return lines.length === 1 && typeof value !== 'object'
    ? [`${label}: ${lines[0]}`]
    : [`${label}:`, ...indented(lines)];
}

/** The cause of a long failure, such as a command's, is at its end. So its middle is what is cut. */
export function errorField(error: StepError | null, whole: string): string[] {
  if (!error) return [];
  const text = render(errorText(error));
  const [lines, characters] = [limits.shownLines / 2, limits.shownCharacters / 2];
  const start = text.slice(0, characters).split('\n', lines).join('\n');
  const end = text.slice(-characters).split('\n').slice(-lines).join('\n');
  if (start.length + end.length + 1 >= text.length) return field('Error', text);
  return ['Error:', ...indented([...safeLines(start), `… cut here. The whole: ${whole}`, ...safeLines(end)])];
}

/** Like `field`, but cuts each entry by itself. The `marked` ones come first, with a `!` where no value can put one. */
export function entries(label: string, value: JsonObject | null, whole?: string, marked: string[] = []): string[] {
  const isMarked = (key: string): boolean => marked.includes(key);
  const all = Object.entries(value ?? {}).sort(([a], [b]) => Number(isMarked(b)) - Number(isMarked(a)));
  const shown = whole ? all.slice(0, limits.shownLines) : all;
  const lines = shown.flatMap(([key, inner]) =>
    indented(cut(render({ [key]: inner }), limits.shownEntryLines, limits.shownEntryCharacters, whole)).map(
      (line, at) => (at === 0 && isMarked(key) ? paint('yellow', `!${line.slice(1)}`) : line),
    ),
  );
  if (shown.length < all.length)
    lines.push(`  … ${counted(all.length - shown.length, 'more key')}. The whole: ${whole}`);
  return all.length > 0 ? [`${label}:`, ...lines] : [];
}

function cut(text: string, lines: number, characters: number, whole: string | undefined, cameCut = false): string[] {
  const shown = whole ? text.slice(0, characters).split('\n', lines).join('\n') : text;
  return [...safeLines(shown), ...(shown === text && !cameCut ? [] : [`… cut here. The whole: ${whole}`])];
}

export function undoText({ undo }: Pick<StepReport, 'undo'>): string | null {
  return undo && [undo.status, undo.error && errorText(undo.error)].filter(Boolean).join(', ');
}

export function errorText(error: StepError): string {
  return `${error.type}: ${error.message}`;
}

/** YAML keeps text of many lines readable, but is slow to write in bulk. */
function render(value: Json): string {
  if (typeof value === 'string') return value.replace(/\n$/, '');
  const json = JSON.stringify(value, null, 2);
  return json.length > limits.shownAsYamlCharacters
    ? json
    : stringify(value, { lineWidth: 0, aliasDuplicateObjects: false }).replace(/\n$/, '');
}

/** Who gave a judgment, in brackets; empty if it was the default. */
export function judgeText({ llm_used, confidence, rule_matched }: Judgment): string {
  if (llm_used) return ` (model, confidence ${confidence})`;
  return rule_matched === null ? '' : ` (rule ${rule_matched})`;
}
