// The time from a model's sending a token to a follower's having it. Both are in this process, and share its clock.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../rounds.mjs';

const targetMs = 250;

async function delays({ client, model }, tokens) {
  const sent = [];
  model.script = async function* () {
    while (sent.length < tokens) {
      // Out of step with the timers of the log, so that tokens fall in all parts of their periods.
      await sleep(37);
      sent.push(performance.now());
      yield { content: 'word ' };
    }
  };
  const run = await client.start({ steps: [{ id: 'talk', agent: { prompt: 'Talk.' } }] });
  const found = [];
  let reply = '';
  for await (const { stream, text } of run.logs({ follow: true })) {
    if (stream !== 'reply') continue;
    reply += text;
    const whole = reply.split('word').length - 1;
    while (found.length < whole) found.push(performance.now() - sent[found.length]);
  }
  assert.equal(found.length, tokens);
  return found;
}

export async function streamDelay(stack) {
  // The first run only warms the worker.
  await delays(stack, 10);
  const found = [];
  for (let run = 0; run < 3; run++) found.push(...(await delays(stack, 100)));
  const late = found.filter((ms) => ms > targetMs).length;
  console.log(
    `A follower had a token after ${median(found).toFixed(0)} ms at the median, and ${Math.max(...found).toFixed(0)} ms at most. ` +
      `${late} of ${found.length} took over ${targetMs} ms: ${late === 0 ? 'met' : 'MISSED'}`,
  );
}
