// One checker for each promise. They share no state, and none imports anything from src/.
import { NeverAgain } from './1-never-again.js';
import { NeverOnAGuess } from './2-never-on-a-guess.js';
import { OnlyByDecision } from './3-only-by-decision.js';
import { AlwaysEnds } from './4-always-ends.js';
import { AllReported } from './5-all-reported.js';
import { NotSteered } from './6-not-steered.js';
import { agentsStep } from './addresses.js';
import { Conversations } from './conversations.js';
import { EventsDelivered } from './events.js';
import { UnderLocks } from './locks.js';
import { ByQuorum } from './quorums.js';
import { SharedReads } from './sharing.js';
import { Stretches } from './stretches.js';
import { InTurn } from './turns.js';

const promises = [
  [1, NeverAgain],
  [2, NeverOnAGuess],
  [3, OnlyByDecision],
  [3, ByQuorum],
  [4, AlwaysEnds],
  [5, AllReported],
  [6, NotSteered],
  ['of agents', Conversations],
  ['of locks', UnderLocks],
  ['of events', EventsDelivered],
  ['of rates', InTurn],
  ['of sharing', SharedReads],
];

export class Checkers {
  stretches = new Stretches();

  constructor({ written, named }, firstPlan) {
    this.written = written;
    this.all = promises.map(([promise, Kind]) => [promise, new Kind(firstPlan, named)]);
  }

  /** Gives what the moment breaks. A checker yields a message for each thing that is wrong. */
  watch(moment) {
    const rows = new Map(moment.report.steps.map((row) => [row.id, row]));
    const view = {
      ...moment,
      ...this.stretches.watch(moment),
      rows,
      stepAt: (address) => this.written.get(rows.get(address)?.description) ?? agentsStep(address, rows),
    };
    const broken = [];
    for (const [promise, checker] of this.all)
      for (const message of checker.watch(view)) broken.push({ promise, message });
    return broken;
  }

  crashed(error) {
    return [{ promise: 4, message: `An exception would stall the run. ${error.stack}` }];
  }
}
