// Starts runs and sends deliveries at a steady pace, and notes each that a server has accepted.
import { setTimeout as sleep } from 'node:timers/promises';
import { isLastWrite, isToBeRejected } from './plans.mjs';
import { keepDoing } from './waiting.mjs';

const paceMs = 1300;
/** Two runs ask for the lock one after the other, so that one has to wait. */
const rota = ['webhook', 'lock', 'lock', 'event', 'agent', 'webhook', 'approval', 'quorum'];
/** A kind sits out while this many of its runs owe their last write, so that a slow machine builds up no backlog. */
const mostOwing = 2;

export function startLoad(api, record) {
  const [starts, deliveries, jobs] = [[], [], []];

  async function start(kind, number) {
    const id = `${kind}-${number}`;
    await api.post('runs', { id, plan: kind });
    starts.push(id);
    return id;
  }

  /** Every third is sent once more after its 202, as by a sender that lost the reply. */
  async function deliver(hook, body) {
    for (let copies = body.number % 3 === 0 ? 2 : 1; copies > 0; copies--) {
      const { run_id: run } = await api.deliver(hook, body);
      deliveries.push({ hook, number: body.number, run });
    }
  }

  async function work(kind, number) {
    if (kind === 'webhook') return deliver('push', { number });
    const run = await start(kind, number);
    if (kind !== 'event') return;
    // Some events come before their step waits, and some after.
    await sleep((number % 5) * 500);
    await deliver('tell', { run, number });
  }

  const stopRota = keepDoing(paceMs, (number) => {
    const kind = rota[number % rota.length];
    const due = jobs.filter((job) => job.kind === kind && !isToBeRejected(kind, job.number)).length;
    const made = record().filter((note) => note.kind === kind && isLastWrite(note)).length;
    if (due - made < mostOwing) jobs.push({ kind, number, done: work(kind, number) });
  });

  return {
    async stop() {
      await stopRota();
      await Promise.all(jobs.map(({ done }) => done));
      await api.post('triggers/tick/pause', {});
      return { starts, deliveries };
    },
  };
}
