export { analyseExpression, analyseTemplate, type Analysis, type Reference, wholeReference } from './analysis.js';
export { parseDuration } from './duration.js';
export { ExpressionError } from './error.js';
export { evaluate, expand, expandArgs, expandText, expandWords, isTrue } from './expand.js';
export { nearest, surelyMeant } from './nearest.js';
export { LazyObject, roundsIntegers, type Scope } from './scope.js';
export { escapeText, hasExpression, rewriteTemplate } from './template.js';
export { countOperationsFrom, operationsSoFar } from './budget.js';
