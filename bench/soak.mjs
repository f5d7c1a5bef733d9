// Kills workers, servers and Temporal under a steady load, and checks that nothing was repeated, lost or left hanging.
// After `npm run build`: node bench/soak.mjs [--kills 300] [--seed 1]
//
// Setting. A Temporal dev server on a database file, two `dplan worker`, two `dplan serve` and a scripted model.
// Load. About a run a second: a schedule, signed webhooks that start runs or send events, plans under one lock, agents,
//   and approvals by one person or two. Each run has a write with `reconcile` and one without. Senders try again until
//   they have an answer. An operator settles each doubt from the tools' record.
// Kills. A SIGKILL every 2.5 s on average, each of a process that has done work since it started, and then a restart.
//   Most are aimed at a write or a request under way. The seed fixes victims and delays, but not the machine's timing.
// Checks. The tools note in a file of their own when a write begins, takes effect and ends, and the senders note what
//   they were told. Once all has settled, soak/checks.mjs holds both against the reports and Temporal's list.
// Memory. One worker and one server are spared for the second half. The median resident size in the last quarter of
//   that life may be at most 1.2 times that in the second quarter. A life of under four minutes is not judged.
//
// A breach exits with 1, and so does a soak that proved nothing. The folder with the logs and records is then kept.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { benchmark } from './cluster.mjs';
import { readCount } from './rounds.mjs';
import { createApi } from './soak/api.mjs';
import { breachesIn } from './soak/checks.mjs';
import { startFleet } from './soak/fleet.mjs';
import { killAll } from './soak/kills.mjs';
import { startLoad } from './soak/load.mjs';
import { watchMemory } from './soak/memory.mjs';
import { startPeople } from './soak/people.mjs';
import { kinds } from './soak/plans.mjs';
import { createProject } from './soak/project.mjs';
import { followRecord } from './soak/record.mjs';
import { settle } from './soak/settle.mjs';
import { summaryOf } from './soak/summary.mjs';
import { waitFor } from './soak/waiting.mjs';

await benchmark(async () => {
  const option = (given) => ({ type: 'string', default: given });
  const { values } = parseArgs({ options: { kills: option('300'), seed: option('1') } });
  const [count, seed] = [readCount('--kills', values.kills, 3), readCount('--seed', values.seed, 0)];

  const project = await createProject();
  const fleet = await startFleet(project);
  const api = createApi(fleet.server, project.env);
  const record = followRecord(project.cwd);
  const load = startLoad(api, record);
  const people = startPeople(api, record);
  await waitFor('a write of each kind', () => kinds.every((kind) => record().some((note) => note.kind === kind)));

  const stopWatching = watchMemory([fleet.worker[0], fleet.server[0]]);
  const kills = await killAll({ fleet, record, count, seed });
  const memory = await stopWatching();
  const sent = await load.stop();
  const { executions, reports } = await settle({ address: project.temporal.address, api, record, sent });
  const decisions = await people.stop();

  const evidence = { notes: record(), ...sent, decisions, executions, reports, kills, memory, setbacks: api.setbacks };
  writeFileSync(path.join(project.cwd, 'evidence.json'), JSON.stringify(evidence));
  console.log(summaryOf(evidence));
  const breaches = breachesIn(evidence);
  if (breaches.length > 0) throw new Error(`FAILED, with the seed ${seed}:\n${breaches.join('\n')}`);
  console.log(`No breach, with the seed ${seed}, in ${(process.uptime() / 60).toFixed(1)} minutes.`);
  project.discard();
});
