// Plays one seed: a random plan, a hostile stretch, and then a world and people who cooperate until the run ends.
import * as engine from '../../src/engine/index.js';
import { Driver } from '../../src/testing/driver.js';
import { lineOf } from './checkers/addresses.js';
import { Checkers } from './checkers/index.js';
import { noteFeatures, noteMoment } from './coverage.js';
import { People } from './people.js';
import { Author } from './plans.js';
import { Random } from './random.js';
import { Reader } from './reads.js';
import { authors } from './team.js';
import { viaJson } from './wire.js';
import { Worker } from './worker.js';
import { World } from './world.js';

const tick = { type: 'tick' };

export class Simulation {
  /** All that the checkers were shown, in order. */
  moments = [];
  broken = [];
  lastSeq = 0;
  truthsShown = 0;

  /** `neverUpgrade` holds the first version to today's promises, to show that the checkers see what it got wrong. */
  constructor(seed, reached, neverUpgrade = false) {
    this.reached = reached;
    this.random = new Random(seed);
    const isReading = seed % 3 === 0 && !neverUpgrade;
    this.movesBeforeUpgrade = isReading || this.random.chance(0.7) ? 0 : this.random.between(1, 40);
    const isCurrent = this.movesBeforeUpgrade === 0 && !neverUpgrade;
    this.author = isReading ? new Reader(this.random) : new Author(this.random, isCurrent);
    this.plan = this.author.plan();
    this.author.isChanging = true;
    // The tools' speed is drawn apart, so that a seed plays alike with sharing on and off until calls do share.
    const pace = new Random(-seed);
    this.worker = new Worker(this.author, pace.pick(isReading ? [1, 1, 1, 1, 2] : [1, 1, 1, 2, 8, undefined]));
    this.driver = new Driver('run', `seed${seed}`, Date.UTC(2030, 0, 1));
    this.world = new World(this.author, this.worker, reached, this.driver, pace);
    this.people = new People(this.author, this.plan, reached);
    this.checkers = new Checkers(this.author, this.plan);
    this.hostileMoves = this.random.pick(isReading ? [10, 20, 40, 60] : [10, 40, 80, 150]);
    this.resumesLeft = this.random.between(0, isReading ? 1 : 3);
    this.meddling = this.random.pick([0.2, 1, 1, 3]);
    this.neverUpgrade = neverUpgrade;
  }

  play() {
    const starter = this.people.someOf(authors, 0);
    const startedBy = starter && { startedBy: { name: starter.name, verified: true } };
    const prepared = { ...this.worker.prepare(this.plan), ...startedBy };
    if (this.author.isReading) this.preparedText = JSON.stringify(prepared);
    try {
      if (this.movesBeforeUpgrade === 0) this.upgrade();
      if (this.random.chance(0.03)) this.signal(this.people.signal(this.random.pick(['pause', 'abort', 'decide'])));
      this.send({ type: 'prepared', prepared });
      while (this.broken.length === 0 && !this.isOver) {
        if (--this.movesBeforeUpgrade === 0 && !this.hasEnded) this.upgrade();
        else if (this.hasEnded && this.world.inFlight.size === 0) this.afterEnd();
        else if (this.hostileMoves-- > 0) this.meddle();
        else this.cooperate();
      }
    } catch (error) {
      this.broken.push(...this.checkers.crashed(error));
    }
    noteFeatures(this.reached, this.plan, this.author.written, this.report);
  }

  get hasEnded() {
    return this.report.progress.phase === 'ended';
  }

  /** What the `plan` query gives. */
  get source() {
    return this.driver.run.state.plan.source;
  }

  show(cause, commands = [], hadCapacity = false) {
    const { world } = this;
    const { run, deadline } = this.driver;
    engine.checkInvariants(run);
    const events = [];
    for (let page; (page = engine.watchOf(run, this.lastSeq).events).length > 0; this.lastSeq += page.length)
      events.push(...page);
    const answered = world.answered;
    world.take(commands);
    const report = engine.reportOf(run);
    this.report = report;
    this.deadline = deadline;
    // The workflow follows every event with a tick. Only that lets a request expire.
    this.owesTick = !hadCapacity || (cause.type !== 'tick' && this.deadline <= this.driver.now);
    const moment = {
      cause,
      answered,
      ...world.stretches.news(),
      truths: world.truths.slice(this.truthsShown),
      events,
      commands,
      report,
      now: this.driver.now,
      deadline: this.deadline,
      owesTick: this.owesTick,
      hadCapacity,
      isPrepared: engine.watchOf(run, null).prepared,
      inFlight: [...world.inFlight.values()],
      claims: world.locks.claims,
      locksCanMove: world.locks.canMove,
      tokens: world.tokens,
      isCurrent: this.neverUpgrade || run.state.version === engine.latestVersion,
      cooperating: this.hostileMoves < 0,
    };
    world.answered = undefined;
    this.truthsShown = world.truths.length;
    this.moments.push(moment);
    noteMoment(this.reached, moment);
    if (this.broken.length === 0) this.broken = this.checkers.watch(moment);
  }

  send(event, more) {
    const capacity = {
      bytes: this.hostileMoves > 0 ? this.random.pick([0, 0, 1, 2000, Infinity, Infinity, Infinity]) : Infinity,
    };
    const commands = this.driver.send(event, capacity);
    this.show({ ...event, ...more }, commands, capacity.bytes > 0 && event.type !== 'upgrade');
  }

  signal({ name, payload, unsound, signer, byAgent }, sentAt) {
    this.send({ type: 'signal', name, payload, sentAt, signer, byAgent }, { unsound });
  }

  upgrade() {
    if (!this.neverUpgrade) this.send({ type: 'upgrade', version: engine.latestVersion });
  }

  /** No worker is there until after a request's deadline. Decisions were sent before it, after it, or without a time. */
  outlast(request) {
    const { random, people } = this;
    const [before, deadline] = [this.driver.now, Date.parse(request.expires_at)];
    this.driver.now = Math.max(this.driver.now, deadline + 1000);
    for (let left = random.between(1, 3); left > 0; left--)
      this.signal(people.answer(request, this.source), random.pick([before, before, this.driver.now, undefined]));
  }

  moveLocks() {
    const payload = this.world.locks.move();
    this.send(payload ? { type: 'signal', name: 'lock', payload } : tick);
  }

  reachDeadline() {
    this.driver.skipToDeadline();
    this.send(tick);
  }

  meddle() {
    const { people, random, report, world } = this;
    const { requests } = report;
    const isIdle = world.inFlight.size === 0;
    const { stretches } = world;
    const isSharing = stretches.activities.size > 0;
    const isPaused = report.status === 'paused';
    // A stretch is over in a move or two, and most that can go wrong with it needs somebody to come between.
    const meddling = isSharing ? 4 : this.meddling;
    const expiring = requests.filter(({ expires_at }) => expires_at !== null);
    this.driver.now += random.chance(0.02) ? random.pick([20_000, 3_600_000]) : random.between(0, 50);
    random.choose(
      [!isIdle && (isSharing ? 6 : 10), () => this.send(world.answer())],
      [isSharing && 3, () => stretches.work()],
      [(isSharing || stretches.signals.length > 0) && (isSharing ? 2 : 0.4), () => this.send(stretches.stray())],
      [world.locks.canMove && 6, () => this.moveLocks()],
      [this.author.isCurrent && 0.3, () => this.signal(people.event())],
      [this.owesTick && 8, () => this.send(tick)],
      [
        requests.length > 0 && (isSharing ? 15 : 5),
        () => this.signal(people.answer(random.pick(requests), this.source)),
      ],
      [this.deadline !== undefined && 2, () => this.reachDeadline()],
      [expiring.length > 0 && 2, () => this.outlast(random.pick(expiring))],
      [isIdle && 0.7, () => this.renew()],
      [isPaused ? (isSharing ? 12 : 4) : 0.1, () => this.signal(people.signal('unpause'))],
      [0.15 * meddling, () => this.signal(people.signal('pause'))],
      [0.1 * meddling, () => this.signal(people.signal('abort'))],
      [0.8 * this.meddling, () => this.signal(people.blunder(report))],
      [0.5 * meddling, () => this.signal(people.revise(this.source))],
      [!this.hasEnded && 0.1 * meddling, () => this.terminate()],
    );
  }

  cooperate() {
    const { people, report, world } = this;
    world.trouble = 0;
    if (world.inFlight.size > 0) this.send(world.answer());
    else if (report.status === 'paused') this.signal(people.signal('unpause'));
    else if (this.owesTick) this.send(tick);
    else if (world.locks.canMove) this.moveLocks();
    else if (report.requests.length > 0) this.help(this.random.pick(report.requests));
    else this.reachDeadline();
  }

  help(request) {
    const isLoop = this.report.steps.some(({ id }) => id === `${request.step_id}[0]`);
    const isInside = (id) => id !== request.step_id && lineOf(id).includes(request.step_id);
    const holdsDoubt = this.report.steps.some(({ id, error }) => error?.type === 'in_doubt' && isInside(id));
    const isTurn = /\/turn\[\d+\]$/.test(request.step_id);
    if ((holdsDoubt || isTurn) && request.kind === 'escalation')
      this.signal(
        this.people.decide({ request_id: request.id, decision: 'fail' }, { signer: this.people.wantedBy(request) }),
      );
    else this.signal(this.people.help(request, this.source, isLoop));
  }

  /** Continue-as-new. */
  renew() {
    const before = this.report;
    this.world.stretches.signals = [];
    this.driver.run = engine.restoreRun(viaJson(engine.saveRun(this.driver.run)));
    this.show({ type: 'restored', before });
  }

  terminate() {
    this.world.abandon();
    const saved = engine.saveRun(this.driver.run);
    // Only a resume reads a terminated run, so without one there is nothing more to see.
    this.isOver = !this.resume(saved, true) && !this.resume(saved, true, { resume: { execution: 'last' } });
  }

  afterEnd() {
    if (this.resumesLeft-- <= 0 || (this.report.success && this.random.chance(0.5))) this.isOver = true;
    else this.resume(engine.saveRun(this.driver.run), false);
  }

  resume(saved, terminated, { resume, corrected } = this.people.resume(this.source, this.report)) {
    this.driver.now += 1000;
    const run = engine.restoreEnded(viaJson(saved));
    if (this.movesBeforeUpgrade <= 0 && !this.neverUpgrade) engine.upgrade(run, engine.latestVersion);
    const baseline = engine.resumeBaseline(run, resume);
    const revised = this.worker.checkRevision(corrected ?? baseline.source, baseline);
    if (revised.diagnostics || engine.reopen(run, resume, revised, !corrected, this.driver.now).length > 0) {
      this.reached.add('resume refused');
      return false;
    }
    this.driver.run = run;
    this.world.locks.forget();
    this.world.stretches.signals = [];
    this.show({ type: 'resumed', resume, from: resume.from, agent: resume.agent, corrected, revised, terminated });
    return true;
  }
}
