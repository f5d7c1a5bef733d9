/** Follows a stretch of calls as the engine has laid it out. It decides nothing but where to stop. */
import { expandArgs, ExpressionError, isTrue } from '../expression/index.js';
import { limits } from '../limits.js';
import {
  type Call,
  type CallResult,
  isJsonObject,
  type Json,
  type JsonObject,
  own,
  type Read,
  type SharedCall,
  type Stretch,
  type StretchReport,
} from '../protocol.js';

function withValue(names: JsonObject, [key = '', ...rest]: string[], value: Json): JsonObject {
  const inner = own(names, key);
  return { ...names, [key]: rest.length === 0 ? value : withValue(isJsonObject(inner) ? inner : {}, rest, value) };
}

export class StretchCursor {
  private begun = 0;
  /** How many calls, counted from the first, have returned. */
  private returned = 0;
  private bytes = 0;
  private isStopped = false;
  private readonly outputs = new Map<number, Json>();
  private readonly args: StretchReport['args'] = [];
  /** In the order in which they ended, so that none is reported before one that it has read. */
  private readonly unreported: { at: number; result: CallResult; bytes: number }[] = [];

  constructor(private readonly stretch: Stretch) {}

  /** The next call with its place, if it may begin now. */
  next(): [number, Call] | undefined {
    const planned = this.stretch.calls[this.begun];
    if (!planned) return undefined;
    const { after } = planned;
    if (after !== undefined && (this.isStopped || after > this.returned)) return undefined;
    const call = this.workOut(planned);
    if (!call) this.stop();
    return call && [this.begun++, call];
  }

  end(at: number, result: CallResult): void {
    const { outcome, usage } = result;
    const bytes = JSON.stringify(result).length;
    this.unreported.push({ at, result, bytes });
    this.count(bytes);
    // What a call has spent may end the run.
    if (outcome.kind !== 'returned' || usage) return this.stop();
    this.outputs.set(at, outcome.output);
    while (this.outputs.has(this.returned)) this.returned++;
  }

  /** No call begins from here on, but for those whose steps the engine has begun. */
  stop(): void {
    this.isStopped = true;
  }

  /** As much of what has not been reported as one message may hold. `isWhole` says that this is all of it. */
  report(): { report: StretchReport; isWhole: boolean } {
    const results: StretchReport['results'] = [];
    let bytes = 0;
    for (const each of this.unreported) {
      if (bytes > limits.outputBytes) break;
      results.push([each.at, each.result]);
      bytes += each.bytes;
    }
    const isWhole = results.length === this.unreported.length;
    return { report: { begun: this.begun, args: [...this.args], results }, isWhole };
  }

  /** The engine has this report, so no later one repeats it. */
  forget({ args, results }: StretchReport): void {
    this.args.splice(0, args.length);
    this.unreported.splice(0, results.length);
  }

  private count(bytes: number): void {
    this.bytes += bytes;
    if (this.bytes > limits.batchBytes) this.stop();
  }

  private valueOf(read: Read): Json {
    if ('value' in read) return this.stretch.values[read.value] ?? null;
    return { output: this.outputs.get(read.call) ?? null, status: 'completed', error: null };
  }

  /** A step that is to be skipped, or whose expressions fail, is left to the engine. */
  private workOut({ template, ...call }: SharedCall): Call | undefined {
    if (!template) return call;
    const names = template.reads.reduce<JsonObject>((all, read) => withValue(all, read.path, this.valueOf(read)), {});
    try {
      if (template.when !== undefined && !isTrue(template.when, names)) return undefined;
      const { args, secrets } = expandArgs(call.args, names);
      this.count(JSON.stringify(args).length);
      if (this.isStopped) return undefined;
      this.args.push([this.begun, args]);
      return { ...call, args, ...(secrets.length > 0 && { secrets }) };
    } catch (error) {
      if (error instanceof ExpressionError) return undefined;
      throw error;
    }
  }
}
