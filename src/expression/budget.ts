import { limits } from '../limits/versioned.js';
import { ExpressionError } from './error.js';

let operations = 0;

/** The work of all evaluations so far, by which a caller can share out its time without a clock. */
export function operationsSoFar(): number {
  return operations;
}

/** For a caller that shares this module with others, and goes on with its own count. */
export function countOperationsFrom(count: number): void {
  operations = count;
}

/** Counts work in place of time, so that a replay reaches a limit exactly where the run did. Pay before allocating. */
export class Budget {
  private spent = 0;

  constructor(
    private readonly most: number = limits.expressionOperations,
    private readonly shared?: Budget,
  ) {}

  spend(count: number): void {
    this.spent += count;
    if (!this.shared) operations += count;
    if (this.spent > this.most) throw tooMuch(`Evaluation takes more than ${this.most} operations.`);
    this.shared?.spend(count);
  }

  items(count: number): void {
    this.spend(count / limits.itemsInOperation);
  }

  read(characters: number): void {
    this.spend(characters / limits.charactersInOperation);
  }

  write(characters: number): void {
    checkSize(characters);
    this.read(characters);
  }
}

export function checkSize(characters: number): void {
  const most = limits.expressionValueCharacters;
  if (characters > most) throw tooMuch(`An expression builds a value of more than ${most} characters.`);
}

/** The depth one level further into a value. */
export function deeper(depth: number): number {
  const most = limits.expressionValueDepth;
  if (depth >= most) throw tooMuch(`A value is nested more than ${most} deep.`);
  return depth + 1;
}

export function tooMuch(message: string): ExpressionError {
  return new ExpressionError('limit', message, 'Move this work into a code step or a tool.');
}
