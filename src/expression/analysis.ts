import { parseExpression, templateParts } from './template.js';
import type { Comprehension, Link, Node, Target } from './tree.js';

/** A free name with its longest static key path. */
export interface Reference {
  name: string;
  path: (string | number)[];
  /** A computed index, a slice or a method call follows the path. */
  dynamic: boolean;
}

export interface Analysis {
  references: Reference[];
  /** Set when the expression is nothing but this reference. */
  bare: Reference | null;
}

export function analyseExpression(source: string): Analysis {
  return analyse(parseExpression(source));
}

/** `whole` says that the text is exactly one expression, and so keeps its value's type. */
export function analyseTemplate(text: string): { expressions: Analysis[]; whole: boolean } {
  const expressions: Analysis[] = [];
  let whole = false;
  for (const part of templateParts(text)) {
    if (typeof part === 'string') continue;
    expressions.push(analyse(part.node));
    whole = part.written.length === text.length;
  }
  return { expressions, whole };
}

export function bareReference(node: Node): Reference | null {
  const reference = referenceOf(node);
  return reference?.dynamic === false ? reference : null;
}

function analyse(node: Node): Analysis {
  return { references: referencesIn(node), bare: bareReference(node) };
}

function referenceOf(node: Node): Reference | null {
  const { base, links } = node.kind === 'access' ? node : { base: node, links: [] };
  if (base.kind !== 'name') return null;
  const path: Reference['path'] = [];
  for (const link of links) {
    const key = link.kind === 'index' && link.index.kind === 'literal' ? link.index.value : null;
    if (typeof key !== 'string' && typeof key !== 'number') break;
    path.push(key);
  }
  return { name: base.name, path, dynamic: path.length < links.length };
}

function referencesIn(node: Node): Reference[] {
  const reference = referenceOf(node);
  const within = (nodes: Node[]): Reference[] => nodes.flatMap(referencesIn);
  switch (node.kind) {
    case 'literal':
    case 'name':
      return reference ? [reference] : [];
    case 'access':
      return [...(reference ? [reference] : referencesIn(node.base)), ...within(node.links.flatMap(operandsOf))];
    case 'list':
    case 'and':
    case 'or':
    case 'coalesce':
      return within(node.items);
    case 'dict':
      return within(node.entries.flat());
    case 'not':
    case 'negative':
    case 'positive':
    case 'any':
    case 'all':
    case 'isinstance':
      return referencesIn(node.operand);
    case 'arithmetic':
    case 'comparison':
      return within([node.first, ...node.rest.map(([, operand]) => operand)]);
    case 'conditional':
      return within([node.then, node.condition, node.otherwise]);
    case 'call':
      return within(node.keyword ? [...node.args, node.keyword] : node.args);
    case 'comprehension':
      return freeInComprehension(node);
  }
}

function operandsOf(link: Link): Node[] {
  return link.kind === 'index' ? [link.index] : link.kind === 'slice' ? link.bounds : link.args;
}

function freeInComprehension({ element, clauses }: Comprehension): Reference[] {
  const bound = new Set<string>();
  const free = (node: Node): Reference[] => referencesIn(node).filter(({ name }) => !bound.has(name));
  const references = clauses.flatMap(({ target, source, conditions }) => {
    const inSource = free(source);
    for (const name of namesOf(target)) bound.add(name);
    return [...inSource, ...conditions.flatMap(free)];
  });
  return [...references, ...free(element)];
}

function namesOf(target: Target): string[] {
  return typeof target === 'string' ? [target] : target.flatMap(namesOf);
}
