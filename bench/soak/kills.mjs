// Each kind of process is killed on a timetable of its own, so a slow restart holds up no other kind.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { untilUp } from './fleet.mjs';
import { unendedCalls } from './record.mjs';
import { writeMs } from './tools.mjs';
import { waitFor, within } from './waiting.mjs';

const meanGapMs = 2500;
/** The share of kills that wait for a write or a request, and for how long at most. */
const [aimedShare, aimMs] = [0.75, 2000];
/** About as long as a server takes over a delivery. */
const postMs = 40;
const progressEvery = 25;

/** All work stops while Temporal is away, and a worker's start costs twice a server's. */
function quotasOf(count) {
  const [temporal, worker] = [Math.ceil(count * 0.08), Math.round(count * 0.36)];
  return { temporal, worker, server: count - temporal - worker };
}

function aimsAt(record) {
  const wroteSince = ({ since }, isOwn) => record().findLast(isOwn)?.at > since;
  const isWriting = (isOwn) => unendedCalls(record().slice(-100)).some(isOwn);
  const lately = ({ at }) => at > Date.now() - writeMs;
  return {
    temporal: {
      hasWorked: (life) => wroteSince(life, ({ what }) => what === 'begin'),
      isBusy: () => isWriting(lately),
      spreadMs: writeMs,
    },
    worker: {
      hasWorked: (life) => wroteSince(life, ({ worker }) => worker === life.pid),
      isBusy: (life) => isWriting(({ worker }) => worker === life.pid),
      spreadMs: writeMs * 0.8,
    },
    server: { hasWorked: (life) => life.hasAnswered, isBusy: (life) => life.posts > 0, spreadMs: postMs },
  };
}

/** Gives the kills, once every process is up again. */
export async function killAll({ fleet, record, count, seed }) {
  const [kills, start, aims] = [[], Date.now(), aimsAt(record)];

  async function strike(kind, number, quota) {
    const { hasWorked, isBusy, spreadMs } = aims[kind];
    const draw = (what) =>
      createHash('sha256').update([seed, kind, number, what].join()).digest().readUInt32BE() / 2 ** 32;
    const due = start + ((number + draw('time')) / quota) * count * meanGapMs;
    await sleep(Math.max(0, due - Date.now()));

    const members = fleet[kind];
    const sparesFirst = number >= quota / 2;
    const member = sparesFirst ? members.at(-1) : members[Math.floor(draw('victim') * members.length)];
    await untilUp([member]);
    const { life } = member;
    life.isMarked = true;
    await waitFor(`${member.name} to do some work`, () => hasWorked(life));
    if (draw('aim') < aimedShare) await within(aimMs, () => isBusy(life));
    await sleep(draw('delay') * spreadMs);

    kills.push({ kind, pid: life.pid, at: Date.now(), wasBusy: isBusy(life) });
    life.kill();
    if (kills.length % progressEvery === 0) {
      console.log(`${kills.length} kills after ${Math.round((Date.now() - start) / 1000)} s`);
    }
  }

  await Promise.all(
    Object.entries(quotasOf(count)).map(async ([kind, quota]) => {
      for (let number = 0; number < quota; number++) await strike(kind, number, quota);
    }),
  );
  await untilUp(Object.values(fleet).flat());
  return kills;
}
