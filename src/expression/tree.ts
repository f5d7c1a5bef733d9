import type { Json } from '../protocol.js';
import type { Builtin } from './functions.js';
import type { Method } from './methods.js';
import type { Arithmetic, Comparison } from './operators.js';

/** Chains are flat lists, so that the parser's bound on nesting also bounds every walk of the tree. */
export type Node =
  | { kind: 'literal'; value: Json }
  | { kind: 'name'; name: string }
  | { kind: 'list' | 'and' | 'or' | 'coalesce'; items: Node[] }
  | { kind: 'dict'; entries: [Node, Node][] }
  | { kind: 'not' | 'negative' | 'positive'; operand: Node }
  | { kind: 'arithmetic'; first: Node; rest: [Arithmetic, Node][] }
  | { kind: 'comparison'; first: Node; rest: [Comparison, Node][] }
  | { kind: 'conditional'; condition: Node; then: Node; otherwise: Node }
  | { kind: 'call'; builtin: Builtin; args: Node[]; keyword: Node | undefined }
  | { kind: 'any' | 'all'; operand: Node }
  | { kind: 'isinstance'; operand: Node; types: string[] }
  | { kind: 'access'; base: Node; links: Link[] }
  | Comprehension;

export interface Comprehension {
  kind: 'comprehension';
  element: Node;
  clauses: Clause[];
  /** Written without square brackets, so `any` and `all` stop it early. */
  generator: boolean;
}

export interface Clause {
  target: Target;
  source: Node;
  conditions: Node[];
}

export type Target = string | Target[];

export type Accessor =
  | { kind: 'index'; index: Node }
  | { kind: 'slice'; bounds: Node[] }
  | { kind: 'method'; name: string; method: Method; args: Node[] };

/** `owner` is the source text of what the link applies to, for messages. */
export type Link = Accessor & { owner: string };
