import { own } from '../protocol.js';
import { invalid, quote } from './error.js';
import { functions, type Signature } from './functions.js';
import { methods } from './methods.js';
import { didYouMean } from './nearest.js';
import type { Accessor, Node } from './tree.js';
import { typeNames } from './values.js';

export interface Arguments {
  positional: Node[];
  keywords: [string, Node][];
}

/** These do not evaluate all that they are given, so each has its own kind of node. */
export const forms = ['any', 'all', 'coalesce', 'isinstance'];

export function functionCall(name: string, given: Arguments): Node {
  const { positional, keywords } = given;
  const builtin = own(functions, name);
  if (builtin) {
    checkArguments(name, builtin, given);
    return { kind: 'call', builtin, args: positional, keyword: keywords[0]?.[1] };
  }
  if (!forms.includes(name)) throw unknown('function', name, [...Object.keys(functions), ...forms]);
  const count = name === 'isinstance' ? 2 : 1;
  checkArguments(name, { least: count, most: name === 'coalesce' ? Infinity : count }, given);
  // The count was just checked; only isinstance reads the second.
  const [operand, types] = positional as [Node, Node];
  if (name === 'any' || name === 'all') return { kind: name, operand };
  if (name === 'coalesce') return { kind: name, items: positional };
  return { kind: 'isinstance', operand, types: namedTypes(types) };
}

export function methodCall(name: string, given: Arguments): Accessor {
  const method = own(methods, name);
  if (!method) throw unknown('method', name, Object.keys(methods));
  checkArguments(name, method, given);
  return { kind: 'method', name, method, args: given.positional };
}

function unknown(what: string, name: string, known: string[]): Error {
  const hint = didYouMean(name, known) ?? `The ${what}s are: ${known.join(', ')}.`;
  return invalid(`No ${what} is named ${quote(name)}.`, hint);
}

function checkArguments(name: string, { least, most, keyword }: Signature, { positional, keywords }: Arguments): void {
  const stray = keywords.find(([given], at) => given !== keyword || at > 0);
  if (stray) {
    const hint = keyword ? `It takes only ${keyword}=, once.` : 'Give its arguments by position.';
    throw invalid(`${name}() does not take ${stray[0]}= here.`, hint);
  }
  if (positional.length >= least && positional.length <= most) return;
  const range = least === most ? `${least}` : most === Infinity ? `${least} or more` : `${least} to ${most}`;
  throw invalid(`${name}() takes ${range} argument${range === '1' ? '' : 's'}, not ${positional.length}.`);
}

function namedTypes(node: Node): string[] {
  if (node.kind === 'list') return node.items.flatMap(namedTypes);
  if (node.kind === 'name' && typeNames.includes(node.name)) return [node.name];
  throw invalid(`isinstance() takes one of ${typeNames.join(', ')}, or a tuple of them.`);
}
