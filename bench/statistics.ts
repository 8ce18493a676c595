export function computeSum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function computeMean(values: number[]): number {
  return computeSum(values) / values.length;
}

export function computeGeometricMean(values: number[]): number {
  return Math.exp(computeMean(values.map(Math.log)));
}

/** If `values` has an even length, returns the greater of the two middle values. */
export function computeMedian(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}
