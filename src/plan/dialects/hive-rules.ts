/** Turns Hive's evaluation rules into judge rules, whose expressions see other names. */
import { z } from 'zod';
import { analyseExpression, escapeText, ExpressionError } from '../../expression/index.js';
import { isJsonObject, type Json, type JsonObject, own } from '../../protocol.js';
import type { Conversion } from './conversion.js';
import { type Fields, id, name, text } from './fields.js';

// The language cannot merge dicts, except as JSON text.
const outputs =
  `({'result': output} if not isinstance(output, dict) or not output else output if 'result' in output ` +
  `else from_json('{"result":' + to_json(output) + ',' + to_json(output)[1:]))`;
const result = `{'success': success, 'outputs': ${outputs}, 'error': error, 'error_type': error_type}`;

const quoted = String.raw`'''[^]*?'''|"""[^]*?"""|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const isDict = String.raw`isinstance\(\s*result\s*,\s*dict\s*\)`;
const use = new RegExp(String.raw`${quoted}|(${isDict})|(?<![\w.])(result|context|goal)\b`, 'g');
const access =
  /^(?:\[\s*['"](\w+)['"]\s*\]|\.get\(\s*['"](\w+)['"]\s*(?:,\s*(?:\{\}|\[\]|''|""|\w+)\s*)?\)|\.(\w+)\b(?!\())/;

/** The fixed key that the text starts by reading, and the length of that part. */
function keyAt(after: string): [key: string, length: number] {
  const [whole = '', indexed, got, dotted] = access.exec(after) ?? [];
  return [indexed ?? got ?? dotted ?? '', whole.length];
}

/** What stands for a name, and how much of the text after it is used up. Fixed keys avoid building `result` whole. */
function replacement(word: string, after: string, goal: JsonObject): [text: string, length: number] {
  const [key, length] = keyAt(after);
  if (word === 'context') return ['inputs', 0];
  if (word === 'goal') {
    const value = own(goal, key);
    return value === undefined || typeof value === 'object' ? [word, 0] : [JSON.stringify(value), length];
  }
  if (['success', 'error', 'error_type'].includes(key)) return [key, length];
  if (key !== 'outputs') return [result, 0];
  const [inner] = keyAt(after.slice(length));
  if (inner === '') return [outputs, length];
  return [`(output if isinstance(output, dict) and '${inner}' in output else {'result': output})`, length];
}

function freeNames(condition: string): Set<string> {
  try {
    return new Set(analyseExpression(condition).references.map((reference) => reference.name));
  } catch (error) {
    // The plan's checks report it, and quote it as it was written.
    if (error instanceof ExpressionError) return new Set();
    throw error;
  }
}

function rewrite(condition: string, goal: JsonObject): string {
  const free = freeNames(condition);
  if (free.size === 0) return condition;
  let [done, from] = ['', 0];
  for (const { 0: whole, 1: check, 2: word, index } of condition.matchAll(use)) {
    if (index < from || !free.has(check ? 'result' : (word ?? ''))) continue;
    const end = index + whole.length;
    const [put, length] = word ? replacement(word, condition.slice(end), goal) : ['True', 0];
    [done, from] = [done + condition.slice(from, index) + put, end + length];
  }
  return done + condition.slice(from);
}

const placeholder = /(\{\{|\}\})|\{(result|step|goal|context|success|error)((?:\[[^[\]{}]+\]|\.\w+)*)(?:![rs])?\}/g;

/** From Python's `str.format`, where `{result[error]}` reads a key and `{{` is a brace. */
function feedbackOf(template: string, goal: JsonObject, conversion: Conversion): string {
  let [done, pending, from] = ['', '', 0];
  for (const { 0: whole, 1: brace, 2: root = '', 3: keys = '', index } of template.matchAll(placeholder)) {
    pending += template.slice(from, index) + (brace?.charAt(0) ?? '');
    from = index + whole.length;
    if (brace) continue;
    const path = keys.replace(
      /\[([^[\]]+)\]/g,
      (_, key: string) => `[${/^\d+$/.test(key) ? key : JSON.stringify(key)}]`,
    );
    const expression = rewrite(root + path, goal);
    conversion.spend(expression.length);
    [done, pending] = [`${done}${escapeText(pending)}\${{ ${expression} }}`, ''];
  }
  return done + escapeText(pending + template.slice(from));
}

export function convertRules(document: Fields, conversion: Conversion): void {
  const goal = isJsonObject(document.value.goal) ? document.value.goal : {};
  const rules = document.keptItems('evaluation_rules').map((rule, index): Json => {
    const at = ['judge', 'rules', index];
    conversion.plan
      .place(at, rule.path)
      .place([...at, 'when'], rule.at('condition'))
      .place([...at, 'action'], rule.at('action'))
      .place([...at, 'feedback'], rule.at('feedback_template'));
    const [ruleId, priority] = [rule.take('id', id), rule.take('priority', z.number())];
    const feedback = rule.take('feedback_template', text);
    const when = rewrite(rule.require('condition', name) ?? 'False', goal);
    conversion.spend(when.length);
    return {
      ...(ruleId !== undefined && { id: ruleId }),
      when,
      action: rule.require('action', name) ?? 'accept',
      ...(feedback && { feedback: feedbackOf(feedback, goal, conversion) }),
      ...(priority !== undefined && { priority }),
    };
  });
  if (rules.length > 0) conversion.plan.set('judge', { rules }, document.at('evaluation_rules'));
}
