/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * The median of as many readings as fit in the time, and at least one.
 * @param {number} seconds
 * @param {() => Promise<number>} read
 */
export async function medianWithin(seconds, read) {
  const end = performance.now() + seconds * 1000;
  const readings = [];
  do readings.push(await read());
  while (performance.now() < end);
  return median(readings);
}

/** How many milliseconds some work takes. @param {() => Promise<unknown>} work */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
