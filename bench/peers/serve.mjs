import { timedWork } from '../timing.mjs';

/** Does the work that the parent process asks for. An error ends the process, which the parent reports. */
export function serve(workflows) {
  const works = timedWork(workflows);
  process.on('message', async ({ work, size }) => process.send(await works[work](size)));
  process.on('disconnect', () => process.exit());
  console.log('The peer is ready.');
}
