/** JavaScript, by QuickJS. The process ends with the program, so no handle needs to be released. */
import build from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core';
import { limits } from '../limits.js';
import type { JsonObject } from '../protocol.js';
import { guestSource } from './javascript-guest.js';
import { type Result, type Interpreter, notJson, outOfMemory, raised } from './job.js';

/** Node has this global, but only the DOM's types declare it. */
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => { grow(pages: number): number };
};

// The package's types describe its CommonJS build, where the default export lies one level deeper.
const variant = build as unknown as QuickJSSyncVariant;

const pageBytes = 65_536;
/** The size that this build of QuickJS starts with. */
const initialPages = 256;
/** JS_EVAL_FLAG_ASYNC: a script that may use `await` outside a function. */
const asyncScript = 1 << 7;

/** With no memory left QuickJS cannot even make its error, so the refusal is noted here. */
class CappedMemory extends WebAssembly.Memory {
  exhausted = false;

  override grow(pages: number): number {
    this.exhausted = true;
    const before = super.grow(pages);
    this.exhausted = false;
    return before;
  }
}

// QuickJS's own `setMemoryLimit` misses some allocations.
const memory = new CappedMemory({ initial: initialPages, maximum: limits.sandbox.memoryBytes / pageBytes });
const vm = (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory: memory }))).newContext();
vm.runtime.setMaxStackSize(limits.sandbox.javascriptStackBytes);

type Evaluated = { value: QuickJSHandle; error?: undefined } | { error: QuickJSHandle };

/** Undefined for a promise that nothing is left to settle. */
function settle(evaluated: Evaluated): Evaluated | undefined {
  if (evaluated.error) return evaluated;
  const { error } = vm.runtime.executePendingJobs();
  if (error) return { error };
  const state = vm.getPromiseState(evaluated.value);
  return state.type === 'pending' ? undefined : state;
}

function installGuest(variables: JsonObject, print: (text: string) => void): Evaluated {
  const install = vm.unwrapResult(vm.evalCode(guestSource, 'guest.js', { type: 'global' }));
  const printer = vm.newFunction('print', (text) => print(vm.getString(text)));
  return vm.callFunction(install, vm.undefined, printer, vm.newString(JSON.stringify(variables)));
}

function resultOf(source: string): Evaluated | undefined {
  const ran = settle(vm.evalCode(source, 'code.js', asyncScript));
  if (!ran || ran.error) return ran;
  // `const` and `let` make no property of the global object, but a later script sees them.
  return settle(vm.evalCode("(async () => (typeof result === 'undefined' ? null : result))()", 'guest.js'));
}

function run(source: string, variables: JsonObject, print: (text: string) => void): Result {
  const guest = installGuest(variables, print);
  if (guest.error) return memory.exhausted ? outOfMemory : raised('The variables could not be set.', undefined);
  const call = (name: string, value: QuickJSHandle): Evaluated =>
    vm.callFunction(vm.getProp(guest.value, name), vm.undefined, value);
  const text = (name: string, thrown: QuickJSHandle): string => {
    const answer = call(name, thrown);
    return answer.error ? 'It threw a value that cannot be read' : vm.getString(answer.value);
  };
  const isOutOfMemory = (error: QuickJSHandle): boolean =>
    memory.exhausted || text('describe', error) === 'InternalError: out of memory';

  const result = resultOf(source);
  if (!result)
    return memory.exhausted ? outOfMemory : raised('The code waits for a promise that never settles.', undefined);
  if (result.error) {
    if (isOutOfMemory(result.error)) return outOfMemory;
    const line = /code\.js:(\d+)/.exec(text('stack', result.error))?.[1];
    return raised(text('describe', result.error), line === undefined ? undefined : Number(line));
  }
  const encoded = call('encode', result.value);
  if (encoded.error) return isOutOfMemory(encoded.error) ? outOfMemory : notJson(text('reason', encoded.error));
  // JSON text is never empty, unless there was no room to copy it out.
  const json = vm.getString(encoded.value);
  return json === '' ? outOfMemory : { json };
}

function takesName(word: string): boolean {
  const constant = ['undefined', 'NaN', 'Infinity'].includes(word);
  return !constant && !vm.evalCode(`async () => { let ${word}; }`, 'guest.js', { type: 'global' }).error;
}

export const javascript: Interpreter = { takesName, run };
