/**
 * Takes text because `String#indexOf` is several times cheaper to call than `Buffer#indexOf`.
 * @param {string} text
 */
export function countLines(text) {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
