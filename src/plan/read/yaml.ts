import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import { limits } from '../../limits.js';
import { isJsonObject, type Json, type JsonObject } from '../../protocol.js';
import { quote } from '../wording.js';
import {
  duplicateKey,
  exactNumber,
  lazyChildren,
  lineAt,
  lookalikeHint,
  type Place,
  ReadFault,
  setKey,
  type Syntax,
  tooDeep,
} from './syntax.js';

const require = createRequire(import.meta.url);
let loaded: typeof Yaml | undefined;
// `require` is untyped.
const library = (): typeof Yaml => (loaded ??= require('yaml') as typeof Yaml);

type Node = Yaml.ParsedNode;

/** These start an entry or a collection, for which the library keeps several objects. */
const indicatorWeights = new Map(Object.entries({ ',': 7, '?': 8, ':': 5, '-': 4, '[': 4, '{': 4 }));

/** The memory that the library spends on a lexeme, in tokens of about 100 bytes. The lines of a scalar count too. */
function weightOf(lexeme: string): number {
  if (lexeme.length === 1) return indicatorWeights.get(lexeme) ?? 1;
  let weight = lexeme.startsWith('"') ? 1 + lexeme.length / limits.yamlQuotedCharactersInToken : 1;
  for (let end = lexeme.indexOf('\n'); end >= 0; end = lexeme.indexOf('\n', end + 1)) weight += 1;
  return weight;
}

/** Stops a file that is too deep or too dense before the library builds it. The stack also holds the document and a scalar. */
function* tokensOf(text: string): Generator<Yaml.CST.Token> {
  const { Lexer, Parser } = library();
  const parser = new Parser();
  let tokens = 0;
  for (const lexeme of new Lexer().lex(text)) {
    tokens += weightOf(lexeme);
    if (tokens > limits.yamlTokens)
      throw new ReadFault(
        'limit',
        'The file holds too many YAML tokens.',
        parser.offset,
        'Write it as JSON, which takes far less memory to read.',
      );
    for (const token of parser.next(lexeme)) {
      if (token.type === 'error') throw faultOf(token.offset, token.message, text);
      yield token;
    }
    if (parser.stack.length > limits.nestingDepth + 2) throw tooDeep(parser.offset);
  }
  yield* parser.end();
}

function compose(text: string): Node | null {
  // The library's own check of duplicate keys is quadratic.
  const composer = new (library().Composer)({ schema: 'core', stringKeys: true, uniqueKeys: false, merge: false });
  stopAtFirstError(composer, text);
  let root: Node | null = null;
  for (const document of composer.compose(tokensOf(text), true, text.length)) {
    const [error] = document.errors;
    if (error) throw faultOf(error.pos[0], error.message, text);
    const { contents } = document;
    if (contents === null || contents.range[0] === contents.range[1]) continue;
    if (root) throw new ReadFault('syntax', 'The file holds more than one YAML document.', document.range[0]);
    root = contents;
  }
  return root;
}

/** The library has no option for this, and would keep an error with a stack trace for each of a million faults. */
function stopAtFirstError(composer: Yaml.Composer, text: string): void {
  let first: ReadFault | undefined;
  const onError = (
    at: number | number[] | { offset: number },
    code: Yaml.ErrorCode,
    message: string,
    warning?: boolean,
  ): void => {
    if (warning) return;
    const [offset = 0] = typeof at === 'object' && 'offset' in at ? [at.offset] : [at].flat();
    // The library catches what is thrown inside a collection, and reports it again as another error.
    throw (first ??= faultOf(offset, code === 'NON_STRING_KEY' ? 'A key must be plain text' : message, text));
  };
  Object.assign(composer, { onError });
}

function faultOf(offset: number, cause: string, text: string): ReadFault {
  const line = lineAt(text, offset);
  const hint = line.includes('${{') ? 'Put quotes around a value that holds ${{ … }}.' : undefined;
  return new ReadFault('syntax', `This is not valid YAML: ${cause}.`, offset, lookalikeHint(line) ?? hint);
}

/** Stands in for the library's `toJS`, which searches the document anew for each alias. */
class Conversion {
  private readonly anchors = new Map<string, Node>();
  private readonly targets = new Map<Yaml.Alias, Node>();
  private expanding: Yaml.Alias.Parsed | undefined;
  private readonly copied = { values: 0, characters: 0 };

  value(node: Node | null, depth: number): Json {
    if (node === null) return null;
    const { isAlias, isScalar, isSeq } = library();
    if (isAlias(node)) return this.expand(node, depth);
    this.enter(node);
    if (isScalar(node)) return scalarValue(node);
    if (depth >= limits.nestingDepth) throw tooDeep(node.range[0]);
    return isSeq(node) ? node.items.map((item) => this.value(item, depth + 1)) : this.object(node, depth);
  }

  private enter(node: Exclude<Node, Yaml.Alias>): void {
    if (node.tag !== undefined) {
      const hint = 'Put quotes around a value that starts with "!". In an expression, write "not".';
      throw new ReadFault(
        'syntax',
        `YAML reads ${quote(node.tag)} as a tag, which is not allowed.`,
        node.range[0],
        hint,
      );
    }
    if (!this.expanding) {
      if (node.anchor) this.anchors.set(node.anchor, node);
      return;
    }
    this.copied.values += 1;
    if (library().isScalar(node)) this.copied.characters += node.source.length;
    if (this.copied.values > limits.yamlAliasValues || this.copied.characters > limits.planBytes) {
      throw new ReadFault('limit', 'YAML aliases expand to too much data.', this.expanding.range[0]);
    }
  }

  private expand(alias: Yaml.Alias.Parsed, depth: number): Json {
    const target = this.targets.get(alias) ?? this.anchors.get(alias.source);
    if (!target) {
      const hint = 'Put quotes around a value that starts with "*".';
      throw new ReadFault('syntax', `No earlier anchor is named ${quote(alias.source)}.`, alias.range[0], hint);
    }
    this.targets.set(alias, target);
    const outer = this.expanding;
    this.expanding ??= alias;
    const value = this.value(target, depth);
    this.expanding = outer;
    return value;
  }

  private object(node: Yaml.YAMLMap.Parsed, depth: number): JsonObject {
    const object: JsonObject = {};
    const written = new Set<string>();
    for (const pair of node.items) {
      const [offset] = pair.key.range;
      const key = this.value(pair.key, depth + 1);
      if (typeof key !== 'string') throw new ReadFault('syntax', 'A key must be plain text.', offset);
      if (written.has(key)) throw duplicateKey(key, offset);
      written.add(key);
      const plain = library().isScalar(pair.key) && pair.key.type === 'PLAIN';
      if (plain) refuseFalseSpace(key, offset);
      const value = this.value(pair.value, depth + 1);
      if (plain && key === '<<') merge(object, value, offset);
      else setKey(object, key, value);
    }
    return object;
  }
}

/** YAML takes a special space for part of the key, so an indented key would land in the wrong object. */
function refuseFalseSpace(key: string, offset: number): void {
  if (!/^[\s\u200b]|[\s\u200b]$|:[^\S ]/.test(key)) return;
  throw new ReadFault(
    'syntax',
    `The key ${quote(key)} holds a space that YAML reads as text.`,
    offset,
    lookalikeHint(key),
  );
}

function merge(object: JsonObject, value: Json, offset: number): void {
  for (const source of Array.isArray(value) ? value : [value]) {
    if (!isJsonObject(source)) throw new ReadFault('syntax', '"<<" merges only objects.', offset);
    for (const [key, inner] of Object.entries(source)) if (!Object.hasOwn(object, key)) setKey(object, key, inner);
  }
}

function scalarValue({ value, source, range, type }: Yaml.Scalar.Parsed): Json {
  // A copy lets go of the one-character pieces that the library joined.
  if (type === 'QUOTE_DOUBLE') return structuredClone(source);
  if (typeof value === 'number') return exactNumber(value, source, range[0]);
  return value === null || typeof value === 'boolean' || typeof value === 'string' ? value : source;
}

function placeOf(node: Node | null): Place {
  const { isMap, isSeq } = library();
  const offset = node?.range[0] ?? 0;
  if (node === null || !(isMap(node) || isSeq(node))) return { offset };
  if (isSeq(node)) return { offset, child: lazyChildren(node.items, null, placeOf) };
  const child = lazyChildren(
    node.items,
    ({ key }) => key.toString(),
    ({ key, value }) => ({ ...placeOf(value ?? key), keyOffset: key.range[0] }),
  );
  return { offset, child };
}

/** YAML 1.2 with merge keys, and without tags. */
export const yaml: Syntax = {
  parse: (text) => new Conversion().value(compose(text), 0),
  places: (text) => placeOf(compose(text)),
};
