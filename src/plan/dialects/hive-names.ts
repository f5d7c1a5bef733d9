/** Resolves Hive's `$key` and `$step.key`, which it looked up in a context that grew with each step. */
import { isJsonObject, type Json } from '../../protocol.js';
import { Findings } from '../check/findings.js';
import { makeDiagnostic } from '../diagnostic.js';
import { childOf, type Path } from '../path.js';
import { quote } from '../wording.js';
import { type Conversion, keyAccess, nativeId } from './conversion.js';

interface Producer {
  id: string;
  outputs: string[];
  isModel: boolean;
}

const looksLikeName = /^[\p{L}_][\p{L}\p{N}_-]*(?:\.[\p{L}\p{N}_-]+)*$/u;

function read({ id, outputs, isModel }: Producer, key: string): string {
  const output = `steps.${id}.output`;
  const mayBeWhole = outputs.includes(key) ? outputs.length === 1 : key === 'result';
  if (mayBeWhole)
    return `${output}.get(${JSON.stringify(key)}, ${output}) if isinstance(${output}, dict) else ${output}`;
  return (isModel && outputs.length < 2 ? `from_json(${output})` : output) + keyAccess(key);
}

export class HiveNames {
  private readonly steps = new Map<string, Producer>();
  /** The last step so far that lists each key. */
  private readonly producers = new Map<string, Producer>();
  /** The same for the current step's dependencies, which run first wherever they are listed. */
  private needed = new Map<string, Producer>();
  private readonly hints = new Findings();
  private readonly known: Set<string>;

  constructor(
    private readonly conversion: Conversion,
    private readonly context: Map<string, Json>,
  ) {
    const { source = {}, kept = [] } = conversion.context.revises ?? {};
    for (const [key, value] of Object.entries(isJsonObject(source.inputs) ? source.inputs : {})) {
      if (!context.has(key)) context.set(key, value ?? '');
    }
    this.known = new Set(context.keys());
    const earlier = new Map([source.steps ?? []].flat().map((step) => [childOf(step, 'id'), step]));
    for (const id of kept) {
      const step = earlier.get(id);
      const outputs = [childOf(childOf(step, 'metadata'), 'expected_outputs')].flat();
      const keys = outputs.filter((key) => typeof key === 'string');
      this.endStep(this.declare(id, keys, childOf(step, 'llm') !== undefined));
    }
  }

  declare(id: Json | undefined, outputs: string[], isModel: boolean): Producer {
    const producer = { id: typeof id === 'string' ? id : '_', outputs, isModel };
    this.steps.set(producer.id, producer);
    // A revision that lists a kept step again says anew where it stands.
    for (const key of outputs) if (this.producers.get(key)?.id === producer.id) this.producers.delete(key);
    return producer;
  }

  beginStep(dependencies: string[]): void {
    const producers = [...new Set(dependencies)].flatMap((id) => this.steps.get(nativeId(id)) ?? []);
    this.conversion.spend(producers.reduce((sum, { outputs }) => sum + outputs.length, 0));
    this.needed = new Map(producers.flatMap((producer) => producer.outputs.map((key) => [key, producer])));
  }

  endStep(producer: Producer): void {
    for (const key of producer.outputs) {
      this.producers.set(key, producer);
      this.known.add(key);
    }
  }

  /** The expression for a key of the context as it is at the current step. */
  lookUp(key: string): string | undefined {
    const producer = this.producers.get(key) ?? this.needed.get(key);
    if (producer) return read(producer, key);
    if (!this.context.has(key)) return undefined;
    return this.context.get(key) === null ? 'None' : `inputs${keyAccess(key)}`;
  }

  /** The expression that a whole string stands for. Undefined if it is text. */
  resolve(text: string, path: Path): string | undefined {
    if (!text.startsWith('$') || /^\$[\d.,]*$/.test(text)) return undefined;
    const name = text.slice(1);
    const found = this.lookUp(name) ?? this.ofStep(name);
    if (found !== undefined || !looksLikeName.test(name)) return found;
    const message = `${quote(text)} names no expected output of an earlier step, and no key of "context".`;
    const hint = this.hints.hint(name, this.known) ?? 'If it is meant as text, put it in "context" and name that key.';
    this.conversion.faults.push(makeDiagnostic('unknown_input', path, message, hint));
    return 'None';
  }

  private ofStep(name: string): string | undefined {
    // An id may hold dots before digits, as in `1.2`. A key starts with a letter, so `$1.50` stays a price.
    const dot = name.search(/\.[\p{L}_]/u);
    const producer = dot < 1 ? undefined : this.steps.get(nativeId(name.slice(0, dot)));
    const [key = '', ...deeper] = name.slice(dot + 1).split('.');
    if (!producer) return undefined;
    const value = read(producer, key);
    return deeper.length === 0 ? value : `(${value})${deeper.map(keyAccess).join('')}`;
  }
}
