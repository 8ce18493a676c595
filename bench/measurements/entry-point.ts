/** Calls `measure` with the JSON in the first command-line argument and prints its result as JSON. Returns `measure`, to export its type. */
export function runAsEntryPoint<Input, Result>(measure: (input: Input) => Result | Promise<Result>): typeof measure {
  void Promise.try(measure, JSON.parse(process.argv[2])).then((result) => process.stdout.write(JSON.stringify(result)));
  return measure;
}
