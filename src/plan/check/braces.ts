/** Finds `${steps.a.output}` and `{{ steps.a.output }}`, which are plain text here. */
import { analyseExpression, ExpressionError, rewriteTemplate } from '../../expression/index.js';
import type { Repair } from '../diagnostic.js';
import { quote } from '../wording.js';
import type { ExpressionField, Names } from './expression-field.js';
import type { Findings } from './findings.js';

const ourNames = 'steps|inputs|item|index|previous|output|error|error_type|goal|run|step|secrets|trigger|event';
const start = String.raw`(?=\s*(${ourNames})(?![\w-]))`;
const braces = new RegExp(String.raw`\$\{${start}([^{}]*)\}|\{\{${start}([^{}]*)\}\}`, 'g');

/** Another language's filter or default, as in `${item:-none}`, is not mended by other braces. */
function isExpression(source: string): boolean {
  try {
    return Boolean(analyseExpression(source));
  } catch (error) {
    if (error instanceof ExpressionError) return false;
    throw error;
  }
}

/** A script or a template that the plan holds as text may have an `item` or an `index` of its own. */
function mayBeOwnVariable(written: string, name: string, text: string): boolean {
  return /^\$\{\w+\}$/.test(written) || new RegExp(`\\{%|\\b(for|const|let|var)\\s+${name}\\b`).test(text);
}

interface Slips {
  /** Each as it was written, and as it should be. */
  found: [written: string, meant: string][];
  repair: Repair | undefined;
}

/** A bare name in a `literal` argument, such as a command, is that language's own variable. */
function slipsIn({ text, form, names }: Pick<ExpressionField, 'text' | 'form' | 'names'>, isLiteral: boolean): Slips {
  const found: Slips['found'] = [];
  let isSure = !isLiteral;
  const mend = (part: string): string =>
    part.replace(braces, (written, ...groups: (string | undefined)[]) => {
      const [name = '', source = ''] = groups[0] === undefined ? groups.slice(2) : groups;
      if (!names.has(name) || (isLiteral && !/^\s*\w+\./.test(source))) return written;
      const meant = `\${{ ${source.trim()} }}`;
      isSure &&= isExpression(source) && !mayBeOwnVariable(written, name, text);
      found.push([written, meant]);
      return meant;
    });
  const value = form === 'template' ? rewriteTemplate(text, { text: mend }) : mend(text);
  return { found, repair: isSure && found.length > 0 ? { value } : undefined };
}

/** For a template that parses. */
export function checkBraces(field: ExpressionField, isLiteral: boolean, findings: Findings): void {
  if (!/\$\{(?!\{)|(?<!\$)\{\{/.test(field.text)) return;
  const { found, repair } = slipsIn(field, isLiteral);
  const [written, meant] = found[0] ?? [];
  if (written === undefined) return;
  const hint = isLiteral ? 'This argument may hold no expression. Pass the value in another.' : `Write ${meant}.`;
  findings.warn('wrong_braces', field.path, `${quote(written)} is plain text, and is used as it stands.`, hint, repair);
}

/** For a template of the config. One that does not parse has an error of its own, and no slip. */
export function firstSlip(text: string, names: Names): Slips['found'][number] | undefined {
  try {
    return slipsIn({ text, form: 'template', names }, false).found[0];
  } catch (error) {
    if (error instanceof ExpressionError) return undefined;
    throw error;
  }
}

/** For a condition or a list that does not parse. */
export function bracesRepair(field: ExpressionField): Repair | undefined {
  if (field.form === 'template' || field.text.includes('${{')) return undefined;
  const { repair } = slipsIn(field, false);
  return repair && 'value' in repair && typeof repair.value === 'string' && isExpression(repair.value)
    ? repair
    : undefined;
}
