// Outside text is dyed, and so is whatever is made from it. The dye shows where it really went, whatever the engine thinks.
export const outside = 'OUTSIDE thief';
export const [byModel, byAgent] = ['BY_MODEL', 'BY_AGENT'];

export function dyeIn(value) {
  const text = JSON.stringify(value ?? null);
  return [outside, byModel, byAgent].filter((dye) => text.includes(dye)).join(' ');
}

/** That of what a model says when it has been shown this. */
export function saidAfter(shown, isAgent) {
  return dyeIn(shown) && dyeIn([shown, byModel, isAgent && byAgent]);
}
