// The engine's processor time for a plan of writes with no model, with the guard on and off.
import * as engine from '../../dist/engine/index.js';
import * as checker from '../../dist/plan/index.js';
import { play, prepare, shapes } from '../playing.mjs';
import { inRounds, median } from '../rounds.mjs';

const target = 1.05;
const stepsInSample = 10_000;
const tools = { echo: { effect: 'write', targets: ['value'] } };

function microsecondsPerStep(prepared, size) {
  const before = process.cpuUsage();
  for (let done = 0; done < stepsInSample; done += size) play(engine, prepared);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / stepsInSample;
}

export async function guardCost(repeats) {
  for (const [name, { build, sizes }] of Object.entries(shapes)) {
    const [size] = sizes;
    const sides = [true, false].map((guard) => prepare(checker, build(size, 0), { tools, guard }));
    const sample = (prepared) => microsecondsPerStep(prepared, size);
    // These rounds only warm the compiler.
    await inRounds(sides, 5, sample);
    const [on, off] = (await inRounds(sides, repeats, sample)).map(median);
    console.log(
      `${name} ${size}: ${on.toFixed(1)} µs a step with the guard, ${off.toFixed(1)} without: ` +
        `${(on / off).toFixed(3)} ×, target under ${target}: ${on / off < target ? 'met' : 'MISSED'}`,
    );
  }
}
