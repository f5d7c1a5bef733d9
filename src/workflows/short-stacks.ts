/**
 * The SDK takes a stack trace for every promise of a workflow, and maps each frame to its source. With full traces
 * that is most of the cost of a step. This is loaded once for the sandbox, before its globals are frozen.
 */
Error.stackTraceLimit = 2;
