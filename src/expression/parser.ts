import { own } from '../protocol.js';
import { functionCall, methodCall, type Arguments } from './calls.js';
import { Cursor } from './cursor.js';
import { invalid } from './error.js';
import type { Arithmetic, Comparison } from './operators.js';
import { numberOf, stringOf } from './tokens.js';
import type { Accessor, Clause, Link, Node, Target } from './tree.js';

const constants = { True: true, true: true, False: false, false: false, None: null, null: null };
const keywords = new Set(['and', 'or', 'not', 'if', 'else', 'for', 'in', 'is', 'lambda', ...Object.keys(constants)]);
const none: Node = { kind: 'literal', value: null };

export function parse(source: string): Node {
  const cursor = new Cursor(source);
  const node = tuple(cursor, expression(cursor), '');
  if (cursor.peek().kind !== 'end') throw cursor.unexpected('an operator or the end');
  return node;
}

function expression(cursor: Cursor): Node {
  return cursor.nested(() => {
    const then = disjunction(cursor);
    if (!cursor.accept('if')) return then;
    const condition = disjunction(cursor);
    cursor.expect('else');
    return { kind: 'conditional', condition, then, otherwise: expression(cursor) };
  });
}

function disjunction(cursor: Cursor): Node {
  return logical(cursor, 'or', () => logical(cursor, 'and', negation));
}

function logical(cursor: Cursor, kind: 'and' | 'or', operand: (cursor: Cursor) => Node): Node {
  const first = operand(cursor);
  const items = [first];
  while (cursor.accept(kind)) items.push(operand(cursor));
  return items.length === 1 ? first : { kind, items };
}

function negation(cursor: Cursor): Node {
  return cursor.accept('not') ? { kind: 'not', operand: cursor.nested(() => negation(cursor)) } : comparison(cursor);
}

function comparison(cursor: Cursor): Node {
  const first = sum(cursor);
  const rest: [Comparison, Node][] = [];
  for (let operator = comparator(cursor); operator; operator = comparator(cursor)) {
    const right = sum(cursor);
    const isConstant = right.kind === 'literal' && (right.value === null || typeof right.value === 'boolean');
    if (operator.startsWith('is') && !isConstant) {
      throw invalid('"is" compares only with None, True or False.', 'Write "==" to compare values.');
    }
    rest.push([operator, right]);
  }
  return rest.length === 0 ? first : { kind: 'comparison', first, rest };
}

function comparator(cursor: Cursor): Comparison | undefined {
  if (cursor.accept('is')) return cursor.accept('not') ? 'is not' : 'is';
  if (!cursor.accept('not')) return cursor.accept('==', '!=', '<', '<=', '>', '>=', 'in');
  cursor.expect('in');
  return 'not in';
}

function sum(cursor: Cursor): Node {
  return arithmetic(cursor, ['+', '-'], () => arithmetic(cursor, ['*', '/', '//', '%'], signed));
}

function arithmetic(cursor: Cursor, operators: Arithmetic[], operand: (cursor: Cursor) => Node): Node {
  const first = operand(cursor);
  const rest: [Arithmetic, Node][] = [];
  for (let operator = cursor.accept(...operators); operator; operator = cursor.accept(...operators)) {
    rest.push([operator, operand(cursor)]);
  }
  return rest.length === 0 ? first : { kind: 'arithmetic', first, rest };
}

function signed(cursor: Cursor): Node {
  const sign = cursor.accept('-', '+');
  if (!sign) return power(cursor);
  const operand = cursor.nested(() => signed(cursor));
  // As a literal, the index of `xs[-1]` belongs to a static path.
  if (sign === '-' && operand.kind === 'literal' && typeof operand.value === 'number') {
    return { kind: 'literal', value: 0 - operand.value };
  }
  return { kind: sign === '-' ? 'negative' : 'positive', operand };
}

function power(cursor: Cursor): Node {
  const first = access(cursor);
  if (!cursor.accept('**')) return first;
  return { kind: 'arithmetic', first, rest: [['**', cursor.nested(() => signed(cursor))]] };
}

function access(cursor: Cursor): Node {
  const start = cursor.peek();
  const base = atom(cursor);
  const links: Link[] = [];
  while (cursor.sees('.', '[')) {
    const owner = cursor.textSince(start);
    links.push({ ...(cursor.take().text === '.' ? member(cursor) : subscript(cursor)), owner });
  }
  if (links.length === 0) return base;
  return base.kind === 'access' ? { ...base, links: [...base.links, ...links] } : { kind: 'access', base, links };
}

function member(cursor: Cursor): Accessor {
  if (cursor.peek().kind !== 'key') throw cursor.unexpected('a key after the dot');
  const name = cursor.take().text;
  if (cursor.accept('(')) return methodCall(name, callArguments(cursor));
  return { kind: 'index', index: { kind: 'literal', value: name } };
}

function subscript(cursor: Cursor): Accessor {
  const index = cursor.sees(':') ? none : expression(cursor);
  const bounds = [index];
  while (bounds.length < 3 && cursor.accept(':')) bounds.push(cursor.sees(':', ']') ? none : expression(cursor));
  cursor.expect(']');
  return bounds.length === 1 ? { kind: 'index', index } : { kind: 'slice', bounds };
}

function atom(cursor: Cursor): Node {
  const { kind, text } = cursor.peek();
  if (kind === 'number') return { kind: 'literal', value: numberOf(cursor.take()) };
  if (kind === 'string') return adjacentStrings(cursor);
  if (cursor.accept('(')) return bracketed(cursor, ')');
  if (cursor.accept('[')) return bracketed(cursor, ']');
  if (cursor.accept('{')) return dict(cursor);
  const value = own(constants, text);
  if (value !== undefined) {
    cursor.take();
    return { kind: 'literal', value };
  }
  const name = identifier(cursor, 'a value');
  return cursor.accept('(') ? functionCall(name, callArguments(cursor)) : { kind: 'name', name };
}

function identifier(cursor: Cursor, wanted: string): string {
  const { kind, text } = cursor.peek();
  if (kind !== 'word' || keywords.has(text)) throw cursor.unexpected(wanted);
  return cursor.take().text;
}

function adjacentStrings(cursor: Cursor): Node {
  let value = '';
  while (cursor.peek().kind === 'string') value += stringOf(cursor.take());
  return { kind: 'literal', value };
}

function bracketed(cursor: Cursor, close: ')' | ']'): Node {
  if (cursor.accept(close)) return { kind: 'list', items: [] };
  const first = expression(cursor);
  let node: Node;
  if (cursor.sees('for')) node = comprehension(cursor, first, close === ')');
  else if (close === ']' && !cursor.sees(',')) node = { kind: 'list', items: [first] };
  else node = tuple(cursor, first, close);
  cursor.expect(close);
  return node;
}

/** A list if a comma follows `first`, else `first` itself. */
function tuple(cursor: Cursor, first: Node, close: string): Node {
  if (!cursor.sees(',')) return first;
  const items = [first];
  while (cursor.accept(',') && !cursor.sees(close)) items.push(expression(cursor));
  return { kind: 'list', items };
}

function commaSeparated(cursor: Cursor, close: string, read: () => void): void {
  while (!cursor.sees(close)) {
    read();
    if (!cursor.accept(',')) break;
  }
  cursor.expect(close);
}

function dict(cursor: Cursor): Node {
  const entries: [Node, Node][] = [];
  commaSeparated(cursor, '}', () => {
    const key = expression(cursor);
    cursor.expect(':');
    entries.push([key, expression(cursor)]);
  });
  return { kind: 'dict', entries };
}

function callArguments(cursor: Cursor): Arguments {
  const given: Arguments = { positional: [], keywords: [] };
  commaSeparated(cursor, ')', () => {
    if (given.keywords.length > 0 || cursor.peek(1).text === '=') {
      const name = identifier(cursor, 'a keyword argument');
      cursor.expect('=');
      given.keywords.push([name, expression(cursor)]);
    } else {
      const value = expression(cursor);
      given.positional.push(cursor.sees('for') ? comprehension(cursor, value, true) : value);
    }
  });
  return given;
}

function comprehension(cursor: Cursor, element: Node, generator: boolean): Node {
  const clauses: Clause[] = [];
  while (cursor.accept('for')) clauses.push(cursor.nested(() => clause(cursor)));
  return { kind: 'comprehension', element, clauses, generator };
}

function clause(cursor: Cursor): Clause {
  const target = targets(cursor, 'in');
  const source = disjunction(cursor);
  const conditions: Node[] = [];
  while (cursor.accept('if')) conditions.push(disjunction(cursor));
  return { target, source, conditions };
}

function targets(cursor: Cursor, close: 'in' | ')' | ']'): Target {
  const first = singleTarget(cursor);
  const unpacks = close === ']' || cursor.sees(',');
  const all = [first];
  while (cursor.accept(',') && !cursor.sees(close)) all.push(singleTarget(cursor));
  cursor.expect(close);
  return unpacks ? all : first;
}

function singleTarget(cursor: Cursor): Target {
  const open = cursor.accept('(', '[');
  return open ? cursor.nested(() => targets(cursor, open === '(' ? ')' : ']')) : identifier(cursor, 'a variable name');
}
