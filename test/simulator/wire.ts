/** A value as it is when it has crossed Temporal. */
export const viaJson = (value) => JSON.parse(JSON.stringify(value));
